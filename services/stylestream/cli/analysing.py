"""`analyze`, `forecast` and `export`."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec
import typer
from pandas import DataFrame

from stylestream.analysis import plotting
from stylestream.analysis.catalogue import Analysis
from stylestream.analysis.charts.marks import records
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.cli.output import print_lines, printable
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.schema import open_store

log = logging.getLogger(__name__)


def given(context: typer.Context, but: Collection[str]) -> dict[str, Any]:
    """The options that were set."""
    options = ((name, one) for name, one in context.params.items() if name not in but)
    return {name: one for name, one in options if one is not False and one not in (None, (), [])}


def analyze(
    settings: Settings, analysis: Analysis, options: dict[str, Any], plot: Path | None, form: str
) -> None:
    if plot:
        plotting.check_plot_name(plot)
    with open_store(settings) as database:
        store = Store(database, settings)
        show(analysis(store, **options), plot, form, store)


def forecast_table(
    settings: Settings,
    path: Path,
    horizon: int | None,
    intervals: bool,
    backtest: bool,
    plot: Path | None,
    form: str,
) -> None:
    from stylestream.analysis import series

    if plot:
        plotting.check_plot_name(plot)
    show(series.forecast_table(path, horizon, intervals, backtest, settings.date_order), plot, form)


def show(frame: DataFrame, plot: Path | None, form: str, store: Store | None = None) -> None:
    """The title and the notes go to standard error, so that the rows can be piped."""
    log.info("%s", printable(frame.attrs["title"]))
    long = [name for name in frame if form == "table" and frame[name].map(type).eq(list).any()]
    shown = frame.drop(columns=long)
    print_lines(
        (msgspec.json.encode(row) + b"\n" for row in records(shown)), form, lambda: list(shown)
    )
    for note in frame.attrs["notes"]:
        log.info("%s", printable(note))
    if plot:
        plotting.plot(frame, plot, store)


def export(
    settings: Settings,
    views: Sequence[str],
    output: Path,
    form: str | None,
    options: dict[str, Any],
) -> None:
    from stylestream.analysis.export import VIEWS, export

    asked, views = Question.of_options(**options), [one.lower() for one in views]
    is_folder = output.is_dir() or not output.suffix
    if not is_folder and form and output.suffix.lower() != f".{form}":
        raise UserError(f"a {form} file's name must end in .{form}")
    if not is_folder and len(views) > 1:
        raise UserError("a file takes one view: name a folder for more")
    with open_store(settings) as database:
        (output if is_folder else output.parent).mkdir(parents=True, exist_ok=True)
        for view in views or (VIEWS if is_folder else ["sightings"]):
            path = output / f"{view}.{form or 'parquet'}" if is_folder else output
            print(f"{path}: {export(Store(database, settings), view, path, asked):,} rows")
