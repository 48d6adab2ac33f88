import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from pydantic import SecretStr

from stylestream.cli.main import app
from stylestream.errors import Reason
from stylestream.kafka import messages
from stylestream.settings import Settings
from tests.commands import stylestream

DOCS = Path(__file__).parents[1] / "docs"
README = DOCS.parent / "README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert found
    return found


def commands(page):
    """The arguments of each `stylestream` in the page's shell blocks."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        for line in re.findall(r"^(?:\w+=\S+ )*stylestream (.*)", block, re.MULTILINE):
            yield shlex.split(re.sub(r" (&|> \S+)$", "", line), comments=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses(page):
    for arguments in commands(page):
        command = typer.main.get_command(app)
        while arguments and arguments[0] in getattr(command, "commands", ()):
            command = command.commands[arguments.pop(0)]
        assert command.name
        command.make_context(command.name, arguments)


@pytest.mark.parametrize("page", ["../README.md", "analyses.md", "dashboard.md"])
def test_the_commands_that_read_a_store_run(worlds, page):
    """The planted world ends a year before the examples, and has other brands."""
    shutil.copytree(
        worlds / "planted", "store", symlinks=True, ignore=shutil.ignore_patterns("*.sock*")
    )
    months = (f"{2020 + at // 12}-{at % 12 + 1:02}-01,{at % 12 + 1}\n" for at in range(48))
    Path("shares.csv").write_text("month,red\n" + "".join(months))
    swapped = {"2024": "2023", "Acme": "Aa", "52": "12"}
    reading = {"analyze", "forecast", "export", "report", "sql"}
    chosen = [one for one in commands(DOCS / page) if one[0] in reading]
    assert chosen
    for arguments in chosen:
        stylestream("--data", "store", *(swapped.get(one, one) for one in arguments))


def test_the_readme_lists_every_page():
    manual = README.read_text().partition("## Manual")[2]
    assert [one.name for one in PAGES[1:] if f"(docs/{one.name})" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]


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
