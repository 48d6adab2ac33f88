"""Gives a never-seen style a codeword of its own. The rollups then fill in its history."""

import time

import numpy as np

from stylestream.arrays import Ints
from stylestream.codebook.codewords import IDS_A_VERSION, Codeword
from stylestream.codebook.naming import Look
from stylestream.codebook.novelty import tight_groups
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database, statement
from stylestream.trends.changes import FEW_PHOTOGRAPHERS, NOVEL_DAYS, NOVEL_VOICES
from stylestream.vision.heads import Heads, descriptors_from

_LATEST = 20_000  # sightings


def add_novel_codewords(database: Database, heads: Heads) -> list[Codeword]:
    codebooks = Codebooks(database)
    codebook, target = codebooks.live()
    asked = {"most": _LATEST, "width": len(heads.style_names)}
    if codebook is not target or not (
        rows := database.blobs(statement("latest_sightings"), **asked)
    ):
        return []
    stored, styles, photographers, days = zip(*rows, strict=True)
    descriptors = descriptors_from(stored)
    voices = _voices(np.array(photographers, np.uint64))
    names, added = {codeword.name for codeword in codebook.codewords}, list[Codeword]()
    for centre, members in tight_groups(heads.without_backdrop(descriptors), codebook.centroids):
        new_id = codebook.codewords[-1].id + 1 + len(added)
        spread = len({days[member] for member in members}) >= NOVEL_DAYS
        if spread and len(set(voices[members])) >= NOVEL_VOICES and new_id % IDS_A_VERSION:
            look = Look.of(descriptors[members], np.array(styles)[members], heads)
            names.add(name := next(name for name in look.names() if name not in names))
            centroid = centre.round().astype(np.int8)
            (kin,) = codebook.nearest(centroid[None])
            family = kin.family, kin.family_name
            found_at = time.time_ns()
            added.append(
                Codeword(new_id, name, *family, look.swatches(), bytes(centroid), found_at)
            )
    codebooks.add(codebook.version, added)
    return added


def _voices(photographers: Ints) -> Ints:
    """Where few are named, or none is, each sighting speaks for itself."""
    few = len(np.unique(photographers)) < FEW_PHOTOGRAPHERS
    each = np.arange(len(photographers), dtype=np.uint64)
    return np.where(few | (photographers == 0), each, photographers)
