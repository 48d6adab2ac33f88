"""Holds the thumbnails to their budget. Their sightings stay."""

import logging
import math

from stylestream.codebook.codewords import Codebook
from stylestream.store.database import Database, statement
from stylestream.store.remembered import remember, remembered

LEAST_EXAMPLES = 6  # of each codeword, on the street and on the runway
_KEPT = 0.75  # of the budget: thinning rewrites the table, so it must be rare
_RANKED_AT_ONCE = 5_000_000
_SIZE = (
    "SELECT sum(rows), sum(bytes_on_disk) FROM system.parts "
    "WHERE active AND database = currentDatabase() AND table = 'thumbnail_rows'"
)

log = logging.getLogger(__name__)


def thin_thumbnails(database: Database, codebook: Codebook) -> None:
    """A budget that is too small for every codeword's examples is exceeded."""
    ((count, size),) = database.rows(_SIZE)
    least = 2 * LEAST_EXAMPLES * len(codebook.codewords)
    if count * _KEPT <= least:
        return
    gigabytes = remembered(database)["thumbnail_gigabytes"]
    if size <= gigabytes * 1e9:
        return
    kept, parts = max(count * _KEPT * gigabytes * 1e9 / size, least), -(-count // _RANKED_AT_ONCE)
    log.info("The thumbnails have passed %g GB, so they are thinned out.", gigabytes)
    remember(database, "thinned", True)
    asked = {"book": codebook.version, "least": LEAST_EXAMPLES, "kept": math.floor(kept / parts)}
    for part in range(parts):
        database.run(statement("thin_thumbnails"), part=part, parts=parts, **asked)
    database.run("OPTIMIZE TABLE thumbnail_rows FINAL CLEANUP")
    database.run("SYSTEM START CLEANUP thumbnail_rows")  # else the old parts may stay for minutes
