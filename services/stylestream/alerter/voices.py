"""Counts each window's independent voices, and again once the window has changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from enum import IntEnum
from itertools import chain, groupby
from typing import Any, NamedTuple

import msgspec
import numpy as np
from more_itertools import constrained_batches, split_when

from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database, statement
from stylestream.trends.changes import FEW_PHOTOGRAPHERS
from stylestream.trends.crowds import Burst, steady
from stylestream.windows import EPOCH, Period, Window

_SIGHTINGS_AT_ONCE, _WINDOWS_AT_ONCE = 500_000, 120


class Level(IntEnum):
    CODEWORD = 0
    FAMILY = 1
    STYLE = 2


class Voices(msgspec.Struct, array_like=True):
    """Of one level in one window, for the subjects that it shows."""

    subjects: list[int]
    steadied: list[float]
    voices: list[int]
    photographers: list[int]  # that are named
    days: list[int]  # on which each subject was seen
    all_days: int
    bursts: list[Burst]  # with the subject's id, and days from the window's start


class _Due(NamedTuple):
    book: int
    city: str
    start: date
    version: int
    sightings: int


def count_voices(database: Database, period: Period, own_labels: bool) -> None:
    due = [_Due(*row) for row in database.rows(statement("due_voices"), period=period.value)]
    imported = Codebooks(database).imported().values()
    for batch in _batches(due, period):
        book, city, first, *_ = batch[0]
        found: dict[date, dict[int, Voices]] = defaultdict(dict)
        asked = {
            "book": book,
            "city": city,
            "first": first,
            "end": Window(period, batch[-1].start).end,
            "starts": _starts(Window(period, first), batch[-1].start),
            "few": FEW_PHOTOGRAPHERS,
            "families": book not in imported,
            "own_labels": own_labels,
        }
        # Read first, so that no change after the count can pass for a part of it.
        histograms = database.rows(statement("histograms"), period=period.value, **asked)
        bins = {start: rest for start, *rest in histograms}
        counted = any(one.sightings for one in batch)
        for start, level, *cells in (
            database.rows(statement("daily_voices"), **asked) if counted else ()
        ):
            found[start][level] = _steadied(*cells)
        rows = (
            (book, city, period.value, *_stored(one, found[one.start]), *bins[one.start])
            for one in batch
        )
        database.insert("voice_rows", rows)


def read_voices(
    database: Database, book: int, city: str, period: Period
) -> dict[Window, dict[int, Voices]]:
    query = (
        "SELECT window_start, levels FROM voice_rows FINAL WHERE codebook = {book:UInt32} "
        "AND city = {city:String} AND period = {period:String} ORDER BY window_start"
    )
    return {
        Window(period, start): msgspec.msgpack.decode(levels, type=dict[int, Voices])
        for start, levels in database.blobs(query, book=book, city=city, period=period.value)
    }


def _batches(due: Sequence[_Due], period: Period) -> Iterator[tuple[_Due, ...]]:
    """One query reads all between its first and last window, so large gaps part them."""

    def far_apart(one: _Due, following: _Due) -> bool:
        return following.start != Window(period, one.start).end and one.sightings > 1000

    limits = _SIGHTINGS_AT_ONCE, _WINDOWS_AT_ONCE
    for _, of_city in groupby(due, key=lambda one: (one.book, one.city)):
        for run in split_when(of_city, far_apart):
            yield from constrained_batches(run, *limits, lambda one: one.sightings, strict=False)


def _starts(window: Window, last: date) -> list[int]:
    first, starts = window.start, []
    while window.start <= last:
        starts.append((window.start - first).days)
        window = window.following
    return starts


def _stored(window: _Due, levels: dict[int, Voices]) -> tuple[Any, ...]:
    version = window.version.to_bytes(16, "little")
    return (window.start - EPOCH).days, version, msgspec.msgpack.encode(levels)


def _steadied(
    subjects: list[int], days: list[list[int]], voices: list[list[int]], photographers: list[int]
) -> Voices:
    day_of, rows = np.unique(list(chain.from_iterable(days)), return_inverse=True)
    daily, seen_on = np.zeros((len(day_of), len(subjects))), list(map(len, days))
    daily[rows, np.repeat(np.arange(len(subjects)), seen_on)] = list(chain.from_iterable(voices))
    counts, bursts = steady(daily)
    bursts = [
        one._replace(day=int(day_of[one.day]), subject=subjects[one.subject]) for one in bursts
    ]
    heard = list(map(sum, voices))
    return Voices(subjects, counts.tolist(), heard, photographers, seen_on, len(day_of), bursts)
