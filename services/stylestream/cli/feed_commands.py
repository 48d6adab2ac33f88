"""The commands that bring photos in, and the one that takes them out."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from stylestream.cli.options import (
    DAY_FORMATS,
    Cities,
    Data,
    DateOrder,
    FormatOption,
    HeadsFolder,
    Kafka,
    Port,
    PresetOption,
    Triton,
    settings_of,
)
from stylestream.errors import Reason, UserError

if TYPE_CHECKING:
    from stylestream.ingest.feed import Feed
    from stylestream.ingest.request import Mode, Request
    from stylestream.settings import Settings

app = typer.Typer()

_SOURCES = (
    "Folders, photos, manifests, zip or tar archives and YFCC100M dumps, here or at s3://...; "
    "- for standard input; commons:CITY; flickr:CITY."
)
Sources = Annotated[list[str] | None, Argument(metavar="SOURCE...", help=_SOURCES)]
Follow = Annotated[bool, Option("--follow", help="Keep looking for new photos.")]
Again = Annotated[bool, Option("--again", help="Also take what was taken before.")]
City = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The city of photos that have no place. Of a dump: only this one."),
]
Since = Annotated[
    datetime | None,
    Option(formats=DAY_FORMATS, metavar="DAY", help="Of a service or a dump: none taken earlier."),
]
Limit = Annotated[int | None, Option(min=1, max=10**12, metavar="N", help="End after so many.")]
Listen = Annotated[
    str | None, Option(metavar="[HOST:]PORT", help="Take POST /photos there, and follow.")
]
Contact = Annotated[str | None, Option(metavar="EMAIL", help="Told to the servers that are asked.")]


@app.command()
def run(
    context: typer.Context,
    sources: Sources = None,
    follow: Follow = False,
    city: City = None,
    since: Since = None,
    limit: Limit = None,
    again: Again = False,
    listen: Listen = None,
    contact: Contact = None,
    data: Data = None,
    cities: Cities = None,
    date_order: DateOrder = None,
    serve: Annotated[bool, Option("--serve", help="Show the dashboard meanwhile.")] = False,
    port: Port = None,
    heads: HeadsFolder = None,
    preset: PresetOption = None,
    triton: Triton = None,
) -> None:
    """Take photos through the whole pipeline, in this process."""
    from stylestream.cli import running

    flags = {"cities": cities, "date_order": date_order, "heads": heads, "triton_url": triton}
    settings = settings_of(
        context, data, contact=contact, dashboard_port=port, preset=preset, **flags
    )
    asked = _asked(settings, sources, city, since, follow, again, limit, listen)
    _end(running.run(settings, *asked, listen, serve))


@app.command()
def produce(
    context: typer.Context,
    sources: Sources = None,
    follow: Follow = False,
    city: City = None,
    since: Since = None,
    limit: Limit = None,
    again: Again = False,
    listen: Listen = None,
    contact: Contact = None,
    kafka: Kafka = None,
    data: Data = None,
    cities: Cities = None,
    date_order: DateOrder = None,
    preset: PresetOption = None,
) -> None:
    """Put photos on Kafka, for the workers."""
    from stylestream.cli import clustering

    flags = {"cities": cities, "date_order": date_order, "kafka": kafka, "preset": preset}
    settings = settings_of(context, data, contact=contact, **flags)
    asked = _asked(settings, sources, city, since, follow, again, limit, listen)
    _end(clustering.produce(settings, *asked, listen))


@app.command()
def rejects(
    context: typer.Context,
    reason: Annotated[Reason | None, Option(case_sensitive=False)] = None,
    retry: Annotated[bool, Option("--retry", help="Offer them again.")] = False,
    city: Annotated[str | None, Option(help="With --retry, for those without a place.")] = None,
    kafka: Kafka = None,
    data: Data = None,
    cities: Cities = None,
    form: FormatOption = "table",
) -> None:
    """List what could not be used and why, or try it again."""
    settings = settings_of(context, data, kafka=kafka, cities=cities)
    if retry:
        from stylestream.cli import retrying

        retrying.retry(settings, reason, city)
    elif city:
        raise UserError("a reject has no city: --city goes with --retry")
    else:
        from stylestream.cli import listings

        listings.rejects(settings, reason, form)


@app.command()
def forget(
    context: typer.Context,
    photo: Annotated[list[str] | None, Option(metavar="ID|FILE")] = None,
    photographer: Annotated[list[str] | None, Option(metavar="NAME")] = None,
    source: Annotated[
        list[str] | None, Option("--source", metavar="SOURCE", help="With all that is below it.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the photos.")] = False,
    undo: Annotated[bool, Option("--undo", help="Let them be stored again.")] = False,
    data: Data = None,
) -> None:
    """Remove photos from the store and its disk, and keep them out."""
    from stylestream.cli import forgetting

    named = photo or [], photographer or [], source or []
    forgetting.forget(settings_of(context, data), *named, dry_run, undo)


def _asked(
    settings: "Settings",
    sources: list[str] | None,
    city: list[str] | None,
    since: datetime | None,
    follow: bool,
    again: bool,
    limit: int | None,
    listen: str | None,
) -> tuple["Request", "Mode"]:
    from stylestream.ingest.request import Mode, Request

    if not (sources or listen) or "" in (sources or ()):
        raise UserError("name a source, such as a folder of photos: --help lists the kinds")
    request = Request.of(sources or (), settings, city or (), since.date() if since else None)
    return request, Mode(follow or bool(listen), again, limit)


def _end(feed: "Feed") -> None:
    """Stopping is how following ends."""
    from stylestream.cli.stopping import end_if_stopped

    if not feed.mode.follow:
        end_if_stopped(feed.stop)
