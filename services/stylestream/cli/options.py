"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from stylestream.presets import PresetName
from stylestream.windows import Period

if TYPE_CHECKING:
    from stylestream.settings import Settings

DAY_FORMATS = ["%Y-%m-%d", "%Y-%m", "%Y"]

Format = Literal["table", "csv", "json"]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="JSON is by line.")]
Data = Annotated[Path | None, Option(metavar="DIR", help="Data folder [./stylestream-data].")]
HeadsFolder = Annotated[Path | None, Option(metavar="DIR", help="A folder written by `train`.")]
Cities = Annotated[Path | None, Option(metavar="FILE", help="A table of your own cities.")]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None,
    Option(case_sensitive=False, help="How to read a date such as 03/04/2024."),
]
Kafka = Annotated[str | None, Option(metavar="HOST:PORT", help="Kafka's brokers.")]
Triton = Annotated[str | None, Option(metavar="URL", help="A Triton server to run the models.")]
Labels = Annotated[Path, Argument(help="A table with file and main, or a folder for each label.")]
CityNames = Annotated[list[str] | None, Option("--city", metavar="NAME", help="May be repeated.")]
Brands = Annotated[list[str] | None, Option("--brand", metavar="NAME", help="May be repeated.")]
Since = Annotated[str | None, Option(metavar="DATE", help="From 2024, 2024-03 or 2024-03-15 on.")]
Until = Annotated[str | None, Option(metavar="DATE", help="Up to the end of this.")]
WindowOption = Annotated[
    str | None, Option("--window", metavar="DATE", help="Just 2024, 2024-Q1, 2024-03 or 2024-W11.")
]
PeriodOption = Annotated[Period | None, Option("--period", case_sensitive=False)]
PresetOption = Annotated[
    PresetName | None,
    Option("--preset", case_sensitive=False, help="thorough finds small people too, slowly."),
]
Port = Annotated[int | None, Option(help="Of the dashboard [8765].")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw it, as .png, .svg or .pdf.")]


def settings_of(context: typer.Context, data: Path | None = None, **flags: Any) -> "Settings":
    from stylestream.settings import load_settings

    return load_settings(data=data or context.obj, **flags)
