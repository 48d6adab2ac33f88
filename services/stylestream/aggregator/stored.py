"""Looks up what the store has of given photos."""

import base64
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from more_itertools import chunked

from stylestream.aggregator.rows import Columns, Filing, Shelf
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.windows import EPOCH

Filings = Mapping[str, Sequence[Filing]]  # by photo id


class Whereabouts(NamedTuple):
    filings: dict[str, list[Filing]]  # without details
    removed_at: dict[str, int]  # the last version of those that were erased or retired


class Described(NamedTuple):
    filings: list[Filing]
    perceptual_hash: bytes


def rows_by_id(database: Database, name: str, photo_ids: Collection[str]) -> Iterator[Any]:
    for ids in chunked(sorted(photo_ids), 5 * ITEMS_PER_QUERY):
        packed = base64.b64encode(bytes.fromhex("".join(ids))).decode()
        yield from database.rows(statement(name), ids=packed, count=len(ids))


def whereabouts(database: Database, photo_ids: Collection[str]) -> Whereabouts:
    found, removed_at = defaultdict(list), dict[str, int]()
    for key, city, day, version, facts_hash, deleted in rows_by_id(database, "filings", photo_ids):
        if deleted:
            removed_at[key.hex()] = max(version, removed_at.get(key.hex(), 0))
        else:
            found[key.hex()].append(Filing(version, Shelf(city, (day - EPOCH).days), facts_hash))
    return Whereabouts(dict(found), {one: removed_at[one] for one in removed_at.keys() - found})


def described(database: Database, filings: Filings) -> dict[str, Described]:
    newest, looks = defaultdict[str, dict[Shelf, Filing]](dict), {}
    for row in _rows_at(database, "details", filings):
        key, city, day, version, facts_hash, said_at, perceptual_hash, *details = row
        looks[key.hex()] = perceptual_hash
        shelf = Shelf(city, (day - EPOCH).days)
        newest[key.hex()][shelf] = Filing(version, shelf, facts_hash, details, tuple(said_at))
    return {one: Described(list(newest[one].values()), looks[one]) for one in newest}


def contents(database: Database, filings: Filings) -> dict[str, Columns]:
    return {key.hex(): content for key, *content in _rows_at(database, "contents", filings)}


def _rows_at(database: Database, name: str, filings: Filings) -> Iterator[Any]:
    keys = [
        (filing.shelf.city, EPOCH + timedelta(filing.shelf.day), photo_id)
        for photo_id in filings
        for filing in filings[photo_id]
    ]
    for some in chunked(keys, ITEMS_PER_QUERY // 2):
        yield from database.rows(statement(name), filings=some)
