"""A dump of YFCC100M as a source. Its rows are filtered by place before any download."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO
from urllib.parse import unquote_plus

import numpy as np

from stylestream.errors import Reason, UserError
from stylestream.events import MAX_TEXT, Reject
from stylestream.ingest.offers import InBucket, Offer, credit_for, source_name, stamp
from stylestream.ingest.sources.base import Context, Marks
from stylestream.ingest.sources.files import WholeFile
from stylestream.ingest.sources.flickr import COARSEST_ACCURACY
from stylestream.ingest.times import parse_time
from stylestream.locations import Location, is_web, open_content
from stylestream.places.sphere import Position, distances_km, position_if_real, unit_vectors
from stylestream.tables import MAX_LINE

_BLOCK_BYTES = 2**22
_FIELDS = 23  # the longer form has a line number before the id, and a hash after it, so
# fields are counted from the end.
_USER, _NICKNAME, _TAKEN, _LONGITUDE, _LATITUDE, _ACCURACY = -22, -21, -20, -13, -12, -11
_PAGE, _URL, _LICENCE, _IS_VIDEO = -10, -9, -8, -1


def is_dump(start: bytes) -> bool:
    rows = (line.split(b"\t") for line in start.split(b"\n", 5)[:5])
    return any(len(row) in (_FIELDS, _FIELDS + 2) and _is_row(row) for row in rows)


def _is_row(fields: list[bytes]) -> bool:
    links = fields[_PAGE].startswith(b"http") and fields[_URL].startswith(b"http")
    return links and fields[_IS_VIDEO].strip() in (b"0", b"1")


def path_in_mirror(url: str) -> str:
    name = "".join(
        f"{byte:x}" for byte in hashlib.md5(url.encode(), usedforsecurity=False).digest()
    )
    return f"data/images/{name[:3]}/{name[3:6]}/{name}.jpg"


class Dump(WholeFile):
    names_places = True

    def __init__(self, location: Location, context: Context) -> None:
        super().__init__(location)
        self._rows = Rows(self.name, context)

    def nothing_found(self) -> UserError:
        return UserError(f"no photo of {self.name} lies in the chosen cities: --city names others")

    def read(self, marks: Marks) -> Iterator[Offer | Reject]:
        with open_content(self.location) as content:
            yield from self._rows.offers(self._blocks(content), marks)

    def _blocks(self, content: IO[bytes]) -> Iterator[bytes]:
        while block := content.read(_BLOCK_BYTES):
            if len(rest := content.readline(MAX_LINE)) == MAX_LINE:
                raise UserError(f"{self.name} has a line of over {MAX_LINE:,} characters")
            yield block + rest


class Rows:
    def __init__(self, name: str, context: Context) -> None:
        self._name, self._mirror, self._since = name, context.settings.yfcc_mirror, context.since
        circles = list(map(context.atlas.circle, context.cities)) or context.atlas.listed
        self._centres = unit_vectors([(one.city.latitude, one.city.longitude) for one in circles])
        self._radii_km = np.array([circle.radius_km for circle in circles])

    def offers(self, blocks: Iterable[bytes], marks: Marks) -> Iterator[Offer | Reject]:
        """Each block holds whole lines."""
        before = 0
        for block in blocks:
            marks.wait()
            scan = _Scan(block)
            for at in scan.broken:
                source = f"{self._name}:{before + at + 1}"
                reject = Reject(source, stamp(), Reason.BAD_ROW, "not a row of YFCC100M")
                yield from marks.if_due(reject, scan.line(at))
            with np.errstate(invalid="ignore"):  # "inf" is a float too, and lies in no city
                away_km = distances_km(unit_vectors(scan.positions), self._centres.T)
            for at in np.flatnonzero((away_km <= self._radii_km).any(axis=1)).tolist():
                if position := position_if_real(*scan.positions[at]):
                    yield from self._offer(position, scan.line(scan.placed[at]), marks)
            before += len(scan)

    def _offer(self, position: Position, line: bytes, marks: Marks) -> Iterator[Offer]:
        fields = [one[:MAX_TEXT] for one in line.decode(errors="replace").strip("\r").split("\t")]
        url, accuracy = fields[_URL], fields[_ACCURACY]
        too_coarse = accuracy.isdecimal() and 0 < int(accuracy[:9]) < COARSEST_ACCURACY
        taken_at = parse_time(fields[_TAKEN])
        if fields[_IS_VIDEO] == "1" or too_coarse or self._is_early(taken_at):
            return
        if marks.is_due(source := source_name(url), version := (position, fields[_TAKEN])):
            licence, name = unquote_plus(fields[_LICENCE]), unquote_plus(fields[_NICKNAME])
            offer = Offer(
                self._place(url),
                source,
                position,
                taken_at=taken_at,
                photographer=fields[_USER],
                licence=licence,
                credit=credit_for(licence, name),
                page=fields[_PAGE],
            )
            yield marks.taken(offer, version)

    def _is_early(self, taken_at: datetime | None) -> bool:
        return bool(self._since and taken_at and taken_at.date() < self._since)

    def _place(self, url: str) -> str | InBucket:
        if not self._mirror:
            return url
        copy = f"{self._mirror.rstrip('/')}/{path_in_mirror(url)}"
        return copy if is_web(copy) else InBucket(copy)


class _Scan:
    """A block's lines and their positions. Only separators are looked for: that is the speed."""

    def __init__(self, block: bytes) -> None:
        self._block = block = block if block.endswith(b"\n") else block + b"\n"
        codes = np.frombuffer(block, np.uint8)
        tabs, self._ends = np.flatnonzero(codes == 9), np.flatnonzero(codes == 10)
        tabs_before = np.searchsorted(tabs, self._ends)
        is_row = np.isin(np.diff(tabs_before, prepend=0) + 1, (_FIELDS, _FIELDS + 2))
        rows = np.flatnonzero(is_row)
        edges = tabs[tabs_before[rows, None] + (_LONGITUDE, _LATITUDE, _ACCURACY)]
        has_position = edges[:, 2] - edges[:, 1] > 1
        self.broken = [at for at in np.flatnonzero(~is_row).tolist() if self.line(at).strip()]
        self.placed: list[int] = []
        self.positions: list[tuple[float, float]] = []
        for at, start, middle, end in np.column_stack([rows, edges])[has_position].tolist():
            try:  # float() skips the tab before a number
                self.positions.append((float(block[middle:end]), float(block[start:middle])))
                self.placed.append(at)
            except ValueError:
                self.broken.append(at)

    def __len__(self) -> int:
        return len(self._ends)

    def line(self, at: int) -> bytes:
        return self._block[self._ends[at - 1] + 1 if at else 0 : self._ends[at]]
