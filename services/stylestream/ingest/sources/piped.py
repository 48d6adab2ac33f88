"""Standard input as a source: a manifest, whose rows are taken as they come, or a YFCC dump."""

import os
import select
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from stylestream.errors import UserError
from stylestream.events import Reject
from stylestream.ingest.offers import Offer
from stylestream.ingest.sources import yfcc
from stylestream.ingest.sources.base import Context, Marks, Source
from stylestream.ingest.sources.manifests import ManifestRows, manifest_table
from stylestream.tables import MAX_LINE

_TITLE = "standard input"
_SILENCE_SECONDS, _LONGEST_READ_SECONDS = 0.5, 5
_SUFFIXES = {b"{": ".jsonl", b"[": ".jsonl", b"PAR1": ".parquet"}


class Piped(Source):
    """A table is read more than once, so its lines are gathered in a temporary file."""

    name = "-"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._file: IO[bytes] | None = None
        self._unfinished, self._last_line, self._ended = b"", 0, False

    def goes_on(self, following: bool) -> bool:
        return not self._ended

    def nothing_found(self) -> UserError:
        return UserError(f"there are no photos on {_TITLE}")

    def offers(self, marks: Marks) -> Iterator[Offer | Reject]:
        lines = self._whole_lines(marks)
        if not (first := next(lines, b"")):
            return
        if not self._file and yfcc.is_dump(first):
            yield from yfcc.Rows(self.name, self._context).offers(self._all(first, marks), marks)
            return
        self._file = self._file or _file_for(first)
        self._file.writelines(chain([first], lines))
        while self._file.name.endswith(".parquet") and not self._ended:
            self._file.writelines(self._whole_lines(marks))
        self._file.flush()
        table = manifest_table(Path(self._file.name), _TITLE)
        rows = ManifestRows(table, self.name, Path("-"), self._context.settings.date_order)
        for row in table:
            if row.line > self._last_line:
                self._last_line = row.line
                yield from rows.offers(row, marks, comes_again=False)

    def _all(self, first: bytes, marks: Marks) -> Iterator[bytes]:
        yield first
        while not self._ended:
            yield from self._whole_lines(marks)

    def _whole_lines(self, marks: Marks) -> Iterator[bytes]:
        """What comes before a silence."""
        until = time.monotonic() + _LONGEST_READ_SECONDS
        while not self._ended and time.monotonic() < until:
            marks.wait()
            if not select.select([sys.stdin], [], [], _SILENCE_SECONDS)[0]:
                return
            chunk = os.read(sys.stdin.fileno(), 2**20)
            content, self._ended = self._unfinished + chunk, not chunk
            end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
            end += content[end : end + 1] == b"\0"  # the other half of a line break in UTF-16
            end = len(content) if self._ended else end
            self._unfinished = content[end:]
            if len(self._unfinished) > 4 * MAX_LINE:
                raise UserError(f"{_TITLE} has a line of over {MAX_LINE:,} characters")
            if end:
                yield content[:end]


def _file_for(first: bytes) -> IO[bytes]:
    start = first.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    suffix = next((_SUFFIXES[one] for one in _SUFFIXES if start.startswith(one)), ".csv")
    return tempfile.NamedTemporaryFile(suffix=suffix)
