"""`import`."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from more_itertools import chunked

from stylestream.aggregator.importer import Importer
from stylestream.aggregator.rollup import catch_up
from stylestream.cli.alerting import review
from stylestream.cli.tallies import print_rejects
from stylestream.errors import UserError
from stylestream.events import CodedSighting, Reject
from stylestream.ingest.coded import CodedTable
from stylestream.places.atlas import Atlas
from stylestream.progress import progress_bar
from stylestream.runtimes.tally import Tally
from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store

_ROWS_AT_ONCE = 50_000


def import_table(settings: Settings, path: Path, codebook: str, source: str | None) -> None:
    tally = Tally()
    table = CodedTable(path, Atlas(settings.cities), settings.date_order)
    batches = chunked(table, _ROWS_AT_ONCE)
    first = next(batches, [])
    if all(isinstance(one, Reject) for one in first):
        cause = next((one.detail for one in first if isinstance(one, Reject)), "it has no rows")
        raise UserError(f"nothing in {path} can be imported: {cause}")

    def counted(advance: Callable[[int], None]) -> Iterator[list[CodedSighting | Reject]]:
        for batch in chain([first], batches):
            tally.offered += len(batch)
            tally.rejects.update(one.reason for one in batch if isinstance(one, Reject))
            advance(len(batch))
            yield batch

    with open_store(settings, create=True) as database:
        origin = settle_origin(database, settings.heads)
        with progress_bar("Rows", None) as advance:
            importer = Importer(database, origin, codebook or "imported", table.name, source or "")
            importer.run(counted(advance))
        catch_up(database)
        imported, seconds = tally.offered - tally.rejects.total(), tally.seconds
        print(f"{imported} sightings imported in {seconds:.1f} s, {tally.rejects.total()} rejects")
        print_rejects(tally)
        review(database, origin, settings)
