import csv
import io
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product
from random import Random
from urllib.parse import urlencode

import pytest
import schemathesis
import urllib3
from hypothesis import Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.specs.openapi import checks

from stylestream import analysis
from stylestream.aggregator.rollup import catch_up
from stylestream.alerter.payloads import payload_of
from stylestream.curator import names, versions
from stylestream.store.alert_rows import read_alerts
from stylestream.web.api import SERVED
from tests.analysis.worlds import new_world, usual_shares
from tests.commands import records, serving, stylestream
from tests.web.hostile import HOSTILE

TOKEN = "a-token-of-some-length"


def ask(url, method="GET", **options):
    return urllib3.request(method, url, retries=False, redirect=False, **options)


def test_generated_requests_get_the_replies_that_the_schema_states(site):
    wanted = [schemathesis.checks.not_a_server_error, checks.status_code_conformance]
    wanted += [checks.content_type_conformance, checks.response_schema_conformance]
    schema = schemathesis.openapi.from_url(f"{site.url}/openapi.json")
    operations = [one.ok() for one in schema.get_all_operations()]
    assert len(operations) > len(SERVED)
    for operation, mode in product(operations, schemathesis.GenerationMode):

        @settings(max_examples=6, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def conforms(case):
            case.call_and_validate(checks=wanted)

        with suppress(Unsatisfiable):  # an operation without options cannot be asked wrongly
            conforms()


# Generated text hardly ever names a stored city, so these reach further in.
MEANT = {
    "city": ["Paris", "Seoul", ["London", "Seoul"]],
    "brand": ["Aa", HOSTILE],
    "since": ["2023-12-28", "2021-W02", "2199"],
    "window": ["2023", "2021-01", "2023-05", "2020", "2022-W30"],
    "period": ["week", "quarter", "year"],
    "style": ["1", "127", "family:0", "sporty"],
    "level": ["codeword", "family"],
    "top": [1],
    "by": ["city"],
    "of": ["brands", "seasons"],
    "sportive": ["true"],
    "threshold": [1, -1],
    "mix": ["sporty=1", "street=0"],
    "horizon": [1],
    "backtest": ["true"],
    "outfit": [f"{1:032x}/1", f"{1:032x}/7"],
}


@pytest.mark.parametrize("name", SERVED)
def test_no_choice_of_real_options_breaks_a_panel(site, name):
    random, own = Random(name), sorted(MEANT.keys() & SERVED[name].options.split())
    for _ in range(10 if own else 1):
        chosen = {one: random.choice(MEANT[one]) for one in own if random.random() < 0.35}
        chosen |= {
            one: random.choice(MEANT[one])
            for one in {"style", "outfit", "mix"} & set(own)
            if name in ("history", "style", "search", "nearest", "leads")
        }
        reply = ask(f"{site.url}/panel/{name}?{urlencode(chosen, doseq=True)}")
        assert (reply.status, b"ClickHouse" in reply.data) == (200, False), chosen


def test_the_api_gives_the_commands_rows(site):
    for name, options in {"distinctive": {"city": "Tokyo"}, "types": {"until": "2019"}}.items():
        flags = (part for key, value in options.items() for part in (f"--{key}", value))
        rows = ask(f"{site.url}/api/{name}", fields=options).json()["rows"]
        assert rows == records("analyze", name, *flags, "--data", site.folder) != []


def test_a_name_from_a_feed_stays_text_in_a_download(site):
    reply = ask(f"{site.url}/api/sportive?format=csv")
    assert "attachment" in reply.headers["Content-Disposition"]
    assert next(csv.DictReader(io.StringIO(reply.data.decode())))["brand"] == f"'{HOSTILE}"


def test_no_request_names_a_file_or_runs_sql(site):
    for path in ("search?photo=/etc/hostname", "history?photo=a.jpg"):
        assert ask(f"{site.url}/api/{path}").status == 422
    for path in ("api/experts?ratings=a.csv", "panel/experts", "api/sql", "static/../app.py"):
        assert ask(f"{site.url}/{path}").status == 404
    assert "Give a photo" in ask(f"{site.url}/panel/search?photo=/etc/hostname").data.decode()
    assert ask(f"{site.url}/api/common", fields={"city": "x' OR 1=1 --"}).status == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "localhost.example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    ],
)
def test_another_site_gets_nothing_and_changes_nothing(site, headers):
    assert ask(f"{site.url}/api/places", headers=headers).status == 403
    renaming = {"style": "1", "name": "taken over"}
    assert ask(f"{site.url}/api/names", "POST", json=renaming, headers=headers).status == 403


def test_any_address_but_loopback_needs_a_token(site):
    assert "DASHBOARD_TOKEN" in stylestream(
        "serve", "--host", "0.0.0.0", "--data", site.folder, status=1
    )


def test_with_a_token_nothing_is_shown_without_it(site):
    with serving("serve", "--data", site.folder, env={"STYLESTREAM_DASHBOARD_TOKEN": TOKEN}) as url:
        for path in ("", "api/places", "panel/places", "openapi.json"):
            assert ask(f"{url}/{path}", headers={"Authorization": "Bearer wrong"}).status == 401
        assert ask(f"{url}/api/places", headers={"Authorization": f"Bearer {TOKEN}"}).status == 200
        page = {"Accept": "text/html"}
        assert ask(f"{url}/city", "POST", body="token=wrong", headers=page).status == 401
        welcome = ask(f"{url}//example.org?a=1", "POST", body=f"token={TOKEN}", headers=page)
        assert (welcome.status, welcome.headers["Location"]) == (303, "/example.org?a=1")
        assert "HttpOnly" in (cookie := welcome.headers["Set-Cookie"])
        assert ask(f"{url}/city", headers={"Cookie": cookie.partition(";")[0]}).status == 200


def test_a_name_shows_in_sql_and_moves_to_the_next_codebook(tmp_path):
    with new_world(tmp_path / "store") as world:
        world.street("Paris", usual_shares(1)[:3])
        database = world.store.database
        catch_up(database)
        before = analysis.style(world.store, style=9)["sightings"][0]
        names.rename(database, 1, "codeword", 9, " Summer  linen ")
        assert database.rows("SELECT name FROM codewords WHERE codeword = 9") == [("Summer linen",)]
        versions.start_promotion(database, versions.fit(database, world.origin.heads, 40, seed=0))
        catch_up(database)
        after = analysis.style(world.store, style="summer linen")
        assert (after.attrs["codebook"], after["sightings"][0]) == (2, before)


def test_a_notification_links_to_its_styles_page(site):
    with analysis.connect(site.folder) as store:
        alerts = read_alerts(store.database, "kind = 'rising'")
    entries = payload_of("id", alerts[:1], datetime.now(UTC), f"{site.url}/")["alerts"]
    assert b'data-panel="/panel/history?style=' in ask(entries[0]["generatorURL"]).data


def test_an_alert_is_listed_for_any_dates_within_its_window(site):
    rows = ask(f"{site.url}/api/alerts?city=Paris&window=2022-W24").json()["rows"]
    assert {one["window_start"] for one in rows} == {"2022-06-01"}
