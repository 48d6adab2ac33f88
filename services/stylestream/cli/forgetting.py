"""`forget`."""

import logging
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from stylestream.aggregator import forgetting
from stylestream.aggregator.erasing import erase_forgotten, wait_for_the_disk
from stylestream.aggregator.forgetting import Forgettable
from stylestream.aggregator.rollup import catch_up
from stylestream.errors import UnusableError, UserError
from stylestream.events import PUSH
from stylestream.ingest.admit import content_id
from stylestream.ingest.offers import source_name
from stylestream.ingest.sources.named import is_service
from stylestream.locations import location_of
from stylestream.places.atlas import Atlas
from stylestream.settings import Settings
from stylestream.store.origin import stored_origin
from stylestream.store.schema import open_store

log = logging.getLogger(__name__)


def forget(
    settings: Settings,
    photos: Sequence[str],
    photographers: Sequence[str],
    sources: Sequence[str],
    dry_run: bool,
    undo: bool,
) -> None:
    from stylestream.alerter.judge import Judge

    if not (named := [*photos, *photographers, *sources]) or not all(map(str.strip, named)):
        raise UserError("name what to forget, with --photo, --photographer or --source")
    wanted = [*map(_photo, photos), *(_source(one, settings) for one in sources)]
    with open_store(settings) as database:
        if not (origin := stored_origin(database)):
            raise UserError("the store has never held a photo")
        wanted += (
            forgetting.photographer_named(database, one, origin.salt) for one in photographers
        )
        if dry_run:
            count = sum(forgetting.photos_of(database, one) for one in wanted)
            print(f"{0 if undo else count} photos would be removed, with any re-saved copies.")
        elif undo:
            lifted = sum(forgetting.lift_rules(database, one) for one in wanted)
            print(f"{lifted} of {len(wanted)} were forgotten, and may be offered again (--again).")
        else:
            for one in wanted:
                forgetting.add_rules(database, one)
            count = erase_forgotten(database)
            catch_up(database)
            Judge(database, origin.heads).run(datetime.now(UTC))
            wait_for_the_disk(database)
            print(
                f"{count} photos were removed. None will be stored again, unless you --undo this."
            )


def _photo(written: str) -> Forgettable:
    if re.fullmatch("[0-9a-f]{32}", photo_id := written.strip().lower()):
        return Forgettable("photo", photo_id)
    try:
        return Forgettable("photo", content_id(Path(written).expanduser()))
    except UnusableError as error:
        cure = "--source takes a URL, or the path of a file that is gone"
        raise UserError(f"{written} is no photo's id or file ({error.detail}): {cure}") from None


def _source(written: str, settings: Settings) -> Forgettable:
    if written in ("-", PUSH):
        return Forgettable("source", written)
    if is_service(written):
        service, city = written.split(":", 1)
        try:
            return Forgettable(
                "source", f"{service.lower()}:{Atlas(settings.cities).named(city).name}"
            )
        except UnusableError as error:
            raise UserError(error.detail) from None
    if not (name := source_name(location_of(written)).rstrip("/")):
        raise UserError("that is every source: delete the store instead")
    return Forgettable("source", name)
