"""The commands and their options. Each imports its work only when run, so that --help is quick."""

import errno
import gc
import io
import logging
import os
import signal
import sqlite3
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, cast

import typer
from typer import Argument, Option

from stylestream.cli import (
    alert_commands,
    analysis_commands,
    backup_commands,
    codebook_commands,
    feed_commands,
)
from stylestream.cli.options import (
    DAY_FORMATS,
    Cities,
    Data,
    DateOrder,
    FormatOption,
    HeadsFolder,
    Kafka,
    Labels,
    Plot,
    PresetOption,
    Triton,
    settings_of,
)
from stylestream.errors import FULL_DISK, UserError
from stylestream.windows import Period

app = typer.Typer(
    help="Turns a stream of geo-tagged photos into fashion trends.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.registered_commands += feed_commands.app.registered_commands
app.registered_commands += analysis_commands.app.registered_commands
app.registered_commands += backup_commands.app.registered_commands
app.add_typer(alert_commands.app, name="alerts")
app.add_typer(codebook_commands.app, name="codebook")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"stylestream {version('stylestream')}")
        raise typer.Exit


@app.callback()
def common(
    context: typer.Context,
    data: Data = None,
    version: Annotated[bool, Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    context.obj = data


@app.command()
def demo(
    context: typer.Context,
    data: Annotated[Path | None, Option(metavar="DIR", help="Folder [./stylestream-demo].")] = None,
) -> None:
    """Run a synthetic street feed into a store of its own."""
    from stylestream.cli import running

    running.demo(settings_of(context), data or context.obj or Path("stylestream-demo"))


@app.command()
def describe(
    context: typer.Context,
    images: Annotated[list[Path], Argument(metavar="IMAGE...")],
    crop: Annotated[bool, Option("--crop", help="Each image is one outfit.")] = False,
    data: Data = None,
    cities: Cities = None,
    heads: HeadsFolder = None,
    preset: PresetOption = None,
    form: Annotated[Literal["json"], Option("--format", hidden=True)] = "json",
) -> None:
    """Print what the models see, as a line of JSON for each image. Stores nothing."""
    from stylestream.cli import describing

    settings = settings_of(context, data, cities=cities, heads=heads, preset=preset)
    describing.describe(settings, images, crop)


@app.command()
def sql(
    context: typer.Context,
    query: Annotated[str, Argument(help="ClickHouse SQL, or - to read it from standard input.")],
    data: Data = None,
    form: FormatOption = "table",
) -> None:
    """Query the store, also while another command is using it."""
    from stylestream.cli import listings

    listings.sql(settings_of(context, data), sys.stdin.read() if query == "-" else query, form)


@app.command()
def trends(
    context: typer.Context,
    city: Annotated[str | None, Option(help="Only this city.")] = None,
    period: Annotated[Period, Option(case_sensitive=False)] = Period.MONTH,
    window: Annotated[
        datetime | None,
        Option(formats=DAY_FORMATS, help="A day in the window [the latest]."),
    ] = None,
    top: Annotated[int, Option(min=1, max=10**6, help="Codewords of each kind in a city.")] = 5,
    data: Data = None,
    form: FormatOption = "table",
) -> None:
    """List each city's appearing and disappearing codewords."""
    from stylestream.cli import listings

    day = window.date() if window else None
    listings.trends(settings_of(context, data), city, period, day, top, form)


@app.command("import")
def import_table(
    context: typer.Context,
    file: Annotated[Path, Argument(help="photo_id, city, taken_at, photographer, codeword.")],
    codebook: Annotated[str, Option(help="A name for the file's codebook.")] = "imported",
    source: Annotated[
        str | None, Option(help="A name under which photo_id alone identifies a photo.")
    ] = None,
    data: Data = None,
    cities: Cities = None,
    date_order: DateOrder = None,
) -> None:
    """Take in sightings that were coded elsewhere, and judge them."""
    from stylestream.cli import importing

    settings = settings_of(context, data, cities=cities, date_order=date_order)
    importing.import_table(settings, file, codebook, source)


@app.command()
def status(
    context: typer.Context, data: Data = None, kafka: Kafka = None, form: FormatOption = "table"
) -> None:
    """Show what the store holds, and the workers' lag."""
    from stylestream.cli import listings

    listings.status(settings_of(context, data, kafka=kafka), form)


@app.command()
def worker(
    context: typer.Context,
    role: Annotated[
        Literal["vision", "store", "alerts"],
        Argument(metavar="ROLE", help="vision, store or alerts"),
    ],
    kafka: Kafka = None,
    triton: Triton = None,
    port: Annotated[int | None, Option(help="For /metrics and /health [a free one].")] = None,
    data: Data = None,
    heads: HeadsFolder = None,
    reject_other_heads: Annotated[
        bool, Option("--reject-other-heads", help="Do not halt on other heads' sightings.")
    ] = False,
) -> None:
    """Run one of the cluster's workers until it is stopped."""
    from stylestream.cli import working

    flags = {"kafka": kafka, "triton_url": triton, "metrics_port": port, "heads": heads}
    working.worker(settings_of(context, data, **flags), role, reject_other_heads)


@app.command()
def replay(
    context: typer.Context,
    topic: Annotated[Literal["rejects", "photos", "sightings"], Argument()],
    kafka: Kafka = None,
) -> None:
    """Send rejected messages back, or have a topic read again from its start."""
    from stylestream.cli import clustering

    clustering.replay(settings_of(context, kafka=kafka), topic)


@app.command()
def repository(
    context: typer.Context, folder: Path, data: Data = None, heads: HeadsFolder = None
) -> None:
    """Write a Triton model repository with the store's heads."""
    from stylestream.cli import clustering

    clustering.repository(settings_of(context, data, heads=heads), folder)


@app.command()
def train(
    context: typer.Context,
    labels: Labels,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR")] = Path("stylestream-heads"),
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Take nothing from the shipped heads.")
    ] = False,
) -> None:
    """Train the heads and a starter codebook on labelled images."""
    from stylestream.cli import modelling

    modelling.train(settings_of(context), labels, output, seed, from_scratch)


@app.command()
def evaluate(
    context: typer.Context,
    labels: Annotated[Path | None, Argument(help="As for `train`; the test split counts.")] = None,
    boxes: Annotated[
        Path | None, Option(metavar="FILE", help="True people: file, x0, y0, x1, y1.")
    ] = None,
    models: Annotated[
        bool, Option("--models", help="Compare ML-GCN with other classifiers instead.")
    ] = False,
    repeats: Annotated[int, Option(min=1, max=100, help="Of the ten folds of --models.")] = 3,
    heads: HeadsFolder = None,
    preset: PresetOption = None,
    plot: Plot = None,
    form: FormatOption = "table",
) -> None:
    """Measure the heads on labelled images, and the detector on true boxes."""
    from stylestream.cli import modelling

    modelling.evaluate(
        settings_of(context, heads=heads, preset=preset),
        labels,
        boxes,
        models * repeats,
        plot,
        form,
    )


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Looks the stream up each time: a progress bar swaps it, to keep messages above itself."""
        print(self.format(record), file=sys.stderr)


def main() -> None:
    gc.set_threshold(200_000)  # batches are many small lists without cycles: looking took a third
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    log = logging.getLogger("stylestream")
    log.addHandler(_ToStandardError())
    log.setLevel(logging.INFO)
    try:
        app()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except sqlite3.OperationalError as error:
        sys.exit(f"error: the data folder cannot be written, and may be full: {error}")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit(f"error: {FULL_DISK}")
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except UserError as error:
        sys.exit(f"error: {error}")
