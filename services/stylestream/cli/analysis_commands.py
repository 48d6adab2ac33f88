"""The commands that analyse and show the store."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from stylestream.analysis.catalogue import ANALYSES
from stylestream.cli.options import (
    Brands,
    CityNames,
    Data,
    DateOrder,
    Format,
    FormatOption,
    Kafka,
    PeriodOption,
    Plot,
    Port,
    Since,
    Until,
    WindowOption,
    settings_of,
)
from stylestream.errors import UserError

app = typer.Typer()

_LISTED = "\b\n" + "\n".join(f"{one.name:13}{one.summary}" for one in ANALYSES.values())
Codebook = Annotated[str | None, Option(metavar="NAME", help="An imported one [the fullest].")]
Style = Annotated[
    str | None,
    Option("--style", metavar="STYLE", help="A codeword, family:ID, a name, or a label."),
]
Level = Annotated[
    Literal["codeword", "family"] | None, Option(case_sensitive=False, help="[by the data]")
]
Top = Annotated[int | None, Option(metavar="N", help="Rows of each kind.")]
Horizon = Annotated[int | None, Option(min=1, metavar="N", help="Windows ahead [a year].")]
Backtest = Annotated[
    bool, Option("--backtest", help="List the errors on the last windows instead.")
]


@app.command(epilog=_LISTED, no_args_is_help=True)
def analyze(
    context: typer.Context,
    name: Annotated[str, Argument(help="One of those below.")],
    city: CityNames = None,
    brand: Brands = None,
    since: Since = None,
    until: Until = None,
    window: WindowOption = None,
    period: PeriodOption = None,
    style: Style = None,
    level: Level = None,
    codebook: Codebook = None,
    top: Top = None,
    by: Annotated[Literal["brand", "city"] | None, Option(case_sensitive=False)] = None,
    of: Annotated[
        str | None, Option(metavar="WHAT", help="Cluster styles, brands or seasons.")
    ] = None,
    sportive: Annotated[bool, Option("--sportive", help="Only sportive outfits.")] = False,
    threshold: Annotated[
        float | None, Option(help="The least similarity, or sporty probability [0.2].")
    ] = None,
    mix: Annotated[
        str | None, Option("--mix", metavar="MIX", help="Such as street=0.6,sporty=0.4.")
    ] = None,
    photo: Annotated[Path | None, Option(metavar="FILE", help="To search by.")] = None,
    outfit: Annotated[str | None, Option(metavar="ID", help="Or a stored PHOTO_ID/PERSON.")] = None,
    crop: Annotated[bool, Option("--crop", help="The photo is one outfit.")] = False,
    ratings: Annotated[
        Path | None, Option(metavar="FILE", help="Experts' ratings, 1 to 5.")
    ] = None,
    horizon: Horizon = None,
    backtest: Backtest = False,
    plot: Plot = None,
    data: Data = None,
    form: FormatOption = "table",
) -> None:
    """Run one of the analyses."""
    from stylestream.cli import analysing

    if not (analysis := ANALYSES.get(name.lower())):
        raise UserError(f"there is no analysis {name!r}. There are: {', '.join(ANALYSES)}")
    options = analysing.given(context, but=("name", "plot", "data", "form"))
    analysing.analyze(settings_of(context, data), analysis, options, plot, form)


@app.command()
def forecast(
    context: typer.Context,
    series: Annotated[
        Path | None, Option(metavar="FILE", help="A date column and a column for each series.")
    ] = None,
    horizon: Horizon = None,
    intervals: Annotated[
        bool, Option("--intervals", help="Add NAME_low and NAME_high to --series.")
    ] = False,
    backtest: Backtest = False,
    city: CityNames = None,
    style: Style = None,
    level: Level = None,
    top: Top = None,
    period: PeriodOption = None,
    since: Since = None,
    until: Until = None,
    codebook: Codebook = None,
    date_order: DateOrder = None,
    plot: Plot = None,
    data: Data = None,
    form: Annotated[
        Format | None, Option("--format", case_sensitive=False, help="[csv for --series]")
    ] = None,
) -> None:
    """Forecast shares up to a year ahead, from the store or from a table."""
    from stylestream.cli import analysing

    settings = settings_of(context, data, date_order=date_order)
    options = analysing.given(
        context, but=("series", "intervals", "date_order", "plot", "data", "form")
    )
    if not series:
        analysing.analyze(settings, ANALYSES["forecast"], options, plot, form or "table")
    elif unused := options.keys() - {"horizon", "backtest"}:
        raise UserError(f"--{min(unused)} is for the store, not for --series")
    else:
        analysing.forecast_table(
            settings, series, horizon, intervals, backtest, plot, form or "csv"
        )


@app.command()
def export(
    context: typer.Context,
    output: Annotated[
        Path, Option("--output", "-o", metavar="PATH", help="A .parquet or .csv file, or a folder.")
    ],
    views: Annotated[
        list[str] | None, Argument(metavar="[VIEW]...", help="[sightings for a file, else all]")
    ] = None,
    city: CityNames = None,
    brand: Brands = None,
    since: Since = None,
    until: Until = None,
    period: PeriodOption = None,
    data: Data = None,
    form: Annotated[
        Literal["parquet", "csv"] | None, Option("--format", case_sensitive=False, help="[parquet]")
    ] = None,
) -> None:
    """Write views to Parquet or CSV."""
    from stylestream.cli import analysing

    options = analysing.given(context, but=("output", "views", "data", "form"))
    analysing.export(settings_of(context, data), views or [], output, form, options)


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str | None, Option(help="Any but loopback needs a token [127.0.0.1].")] = None,
    port: Port = None,
    kafka: Kafka = None,
    data: Data = None,
) -> None:
    """Open the dashboard."""
    from stylestream.cli import showing

    showing.serve(settings_of(context, data, dashboard_host=host, dashboard_port=port, kafka=kafka))


@app.command()
def report(
    context: typer.Context,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE")] = Path("report.html"),
    city: CityNames = None,
    brand: Brands = None,
    since: Since = None,
    until: Until = None,
    window: WindowOption = None,
    period: PeriodOption = None,
    codebook: Codebook = None,
    data: Data = None,
) -> None:
    """Write a trend report as one HTML file."""
    from stylestream.cli import analysing, showing

    showing.report(
        settings_of(context, data), output, analysing.given(context, but=("output", "data"))
    )
