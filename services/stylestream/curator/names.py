"""The names that analysts give to styles."""

import time

import numpy as np

from stylestream.codebook.codewords import Codebook
from stylestream.errors import UserError
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database

MAX_NAME = 80


def rename(database: Database, book: int, level: str, subject: int, name: str) -> None:
    """An empty name restores the one from the codebook."""
    if len(name := " ".join(name.split())) > MAX_NAME or not name.isprintable():
        raise UserError(f"a name is up to {MAX_NAME} printable characters")
    database.insert("name_rows", [(book, level, subject, name, time.time_ns())])


def carry_names_over(database: Database, new: Codebook) -> None:
    """To the style in which most of the named one's centroids lie, unless that has a name."""
    old = Codebooks(database).live().shown
    query = "SELECT level, subject, name FROM name_rows FINAL WHERE codebook = {book:UInt32}"
    taken = {row[:2] for row in database.rows(query, book=new.version)}
    for level, subject, name in database.rows(query + " AND name != ''", book=old.version):
        own = [(one.id if level == "codeword" else one.family) == subject for one in old.codewords]
        heirs = new.nearest(old.centroids[own].astype(np.int8))
        ids = [one.id if level == "codeword" else one.family or 0 for one in heirs]
        if ids and (key := (level, max(ids, key=ids.count))) not in taken:
            taken.add(key)
            rename(database, new.version, *key, name)
