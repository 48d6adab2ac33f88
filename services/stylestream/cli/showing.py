"""`serve` and `report`."""

import logging
import os
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stylestream.cli.stopping import stopping_gently
from stylestream.errors import UserError
from stylestream.settings import Settings

log = logging.getLogger(__name__)


@contextmanager
def shown(settings: Settings) -> Iterator[None]:
    from stylestream.web.app import dashboard

    with dashboard(settings) as url:
        log.info("The dashboard is at %s", url)
        # Without a desktop, a text browser would take the terminal over.
        has_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if sys.stderr.isatty() and has_desktop:
            webbrowser.open(url)
        yield


def wait_for_ctrl_c() -> None:
    with stopping_gently() as stop:
        log.info("Ctrl-C ends it.")
        stop.wait()


def serve(settings: Settings) -> None:
    with shown(settings):
        wait_for_ctrl_c()


def report(settings: Settings, output: Path, options: dict[str, Any]) -> None:
    from stylestream.analysis.store import Store
    from stylestream.store.schema import open_store
    from stylestream.web.report import report

    if output.suffix.lower() in (".pdf", ".doc", ".docx", ".pptx", ".xlsx", ".csv", ".png"):
        raise UserError(
            f"a report is HTML: name it {output.stem}.html. A browser can print that to a PDF"
        )
    with open_store(settings) as database:
        output.write_text(report(Store(database, settings), **options), encoding="utf-8")
    print(f"Wrote {output}")
