"""Learns the next version of the codebook from the store, and starts its promotion."""

import logging

import numpy as np
from more_itertools import constrained_batches

from stylestream.arrays import Floats
from stylestream.curator.names import carry_names_over
from stylestream.errors import UserError
from stylestream.events import DESCRIPTOR_SIZE
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.store.remembered import remember
from stylestream.vision.heads import Descriptors, Heads, descriptors_from

MOST_DESCRIPTORS = 1_600_000
ENOUGH_TO_REPLACE_THE_STARTER = 50_000
_PAPERS_SIZE = 1000
_USUAL_EACH, _LEAST_EACH = 100, 5  # descriptors for a codeword

log = logging.getLogger(__name__)


def described_sightings(database: Database) -> int:
    query = "SELECT sum(total) FROM window_rows FINAL WHERE period = 'year' AND codebook = "
    return int(database.rows(query + "(SELECT codebook FROM own_codebook)")[0][0])


def fit(database: Database, heads: Heads, size: int | None, seed: int) -> int:
    """Returns the new version's number. The views do not change."""
    from stylestream.codebook.learning import learn_codebook

    descriptors, styles = _sample(database, heads, seed)
    size = size or min(max(len(descriptors) // _USUAL_EACH, 16), _PAPERS_SIZE)
    distinct = len(np.unique(descriptors[: 20 * size * _LEAST_EACH], axis=0))
    if len(descriptors) < size * _LEAST_EACH or distinct < size:
        raise UserError(
            f"{size} codewords take {size * _LEAST_EACH} different sightings with descriptors, "
            f"and the store has {distinct}"
        )
    log.info("Learning %d codewords from %d sightings", size, len(descriptors))
    codebooks = Codebooks(database)
    codebook = learn_codebook(descriptors, styles, heads, size, seed, codebooks.claim_number())
    codebooks.add(codebook.version, codebook.codewords)
    return codebook.version


def start_promotion(database: Database, version: int) -> None:
    """The rollups do the rest, in whichever process runs them next."""
    codebooks = Codebooks(database)
    if not codebooks.version(version).codewords or version in codebooks.imported().values():
        raise UserError(f"there is no version {version}: `stylestream codebook list` shows them")
    carry_names_over(database, codebooks.version(version))
    remember(database, "next_codebook", version)


def replace_starter_if_due(database: Database, heads: Heads) -> bool:
    """Once, and not if the user has fitted a version: they then decide for themselves."""
    fitted = "SELECT 1 FROM codeword_rows WHERE codebook > 1 AND family IS NOT NULL LIMIT 1"
    if described_sightings(database) < ENOUGH_TO_REPLACE_THE_STARTER or database.rows(fitted):
        return False
    try:
        version = fit(database, heads, size=None, seed=0)
    except UserError:  # too many of them are one outfit; storing and judging must go on
        return False
    log.info("Replacing the starter codebook.")
    start_promotion(database, version)
    return True


def _sample(database: Database, heads: Heads, seed: int) -> tuple[Descriptors, Floats]:
    """Read in parts and kept in 8 bits, so the most that it takes is about 450 MB."""
    days = database.rows("SELECT city, day, count() FROM photo_rows GROUP BY ALL ORDER BY ALL")
    share = MOST_DESCRIPTORS / max(described_sightings(database), MOST_DESCRIPTORS)
    descriptors = np.empty((MOST_DESCRIPTORS, DESCRIPTOR_SIZE), np.int8)
    styles, filled = np.empty((MOST_DESCRIPTORS, len(heads.style_names)), np.float32), 0
    limits = int(50_000 / share), ITEMS_PER_QUERY
    for some in constrained_batches(days, *limits, get_len=lambda day: day[2], strict=False):
        asked = {"days": [day[:2] for day in some], "share": share, "seed": seed}
        found = database.blobs(statement("descriptors"), width=styles.shape[1], **asked)
        if found := found[: MOST_DESCRIPTORS - filled]:
            at = slice(filled, filled := filled + len(found))
            descriptors[at] = descriptors_from([descriptor for descriptor, _ in found])
            styles[at] = [shares for _, shares in found]
    return descriptors[:filled], styles[:filled]
