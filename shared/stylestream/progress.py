"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

_LOG_EVERY_SECONDS = 10

log = logging.getLogger(__name__)


@contextmanager
def progress_bar(
    title: str, total: int | None, announce: bool = False
) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the number of items just done."""
    console = Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn(title),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task(title, total=total)
    logged_at = time.monotonic()
    if bar.disable and announce:
        log.info("%s: 0%s", title, f" of {total}" if total else "")
        logged_at -= _LOG_EVERY_SECONDS - 1

    def advance(count: int) -> None:
        nonlocal logged_at
        bar.advance(task, count)
        if count and bar.disable and time.monotonic() - logged_at > _LOG_EVERY_SECONDS:
            logged_at = time.monotonic()
            log.info("%s: %d%s", title, bar.tasks[0].completed, f" of {total}" if total else "")

    with bar:
        yield advance
