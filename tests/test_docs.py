import json
import os
import re
from pathlib import Path

from pydantic import SecretStr

from stylestream.errors import Reason
from stylestream.kafka import messages
from stylestream.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert found
    return found


def test_the_settings_page_is_what_the_code_says():
    """UPDATE_DOCS=1 writes it."""

    def shown(default):
        plain = isinstance(default, int | float | str | Path) and not isinstance(default, SecretStr)
        return f"`{default}`" if plain else ""

    rows = (
        f"| `{name}` | {shown(field.default)} | {field.description} |\n"
        for name, field in sorted(Settings.model_fields.items())
    )
    page = DOCS / "settings.md"
    head, rule, _ = page.read_text().partition("|---|---|---|\n")
    expected = head + rule + "".join(rows)
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(expected)
    assert page.read_text() == expected


def test_the_queries_run_and_the_columns_are_the_views(database):
    for query in blocks("sql.md", "sql"):
        assert list(database.rows(query)) == []
    for view, listed in re.findall(r"\| `(\w+)` \| .* \| (.*) \|", (DOCS / "sql.md").read_text()):
        columns = {name for name, *_ in database.rows(f"DESCRIBE {view}")}
        assert set(re.findall(r"`(\w+)`", listed)) <= columns


def test_the_example_events_are_read():
    texts = blocks("events.md", "json")
    photo, reject = (messages.Incoming("photos", text.encode(), {}, 0, 0) for text in texts)
    assert messages.read_photo(photo).url == json.loads(texts[0])["url"]
    assert messages.read_reject(reject).reason == Reason.GONE


def test_the_example_settings_load():
    Path("stylestream.toml").write_text(
        blocks("settings.md", "toml")[0] + blocks("alerts.md", "toml")[0]
    )
    assert [one.cities for one in Settings().all_receivers()] == [[], [], ["Paris", "Tokyo"]]


def test_every_reason_is_explained():
    assert [one for one in Reason if f"| `{one}` |" not in (DOCS / "inputs.md").read_text()] == []
