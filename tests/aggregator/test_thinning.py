from datetime import UTC, datetime
from itertools import count, product

import numpy as np
import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace

from stylestream.aggregator.rollup import Pace, roll_up
from stylestream.aggregator.thinning import LEAST_EXAMPLES
from stylestream.aggregator.writer import Writer
from stylestream.store.schema import open_store
from stylestream.web.app import create_app
from stylestream.web.desk import Desk
from tests.made_up import facts, seen

CITIES, MONTHS, COMMON, RARE = ("Paris", "London", "Tokyo"), range(1, 13), range(60), 99
JPEG_BYTES = 1000
PICTURED = "FROM sightings JOIN thumbnails USING (photo_id, person)"
STORED = (
    "SELECT sum(rows), sum(bytes_on_disk) FROM system.parts "
    "WHERE active AND database = currentDatabase() AND table = 'thumbnail_rows'"
)


@pytest.fixture
def photos(database, origin):
    """Codeword 0 floods one month. A rare codeword and a runway show are older than the rest."""
    random, numbers = np.random.default_rng(0), count()

    def photo(codewords, **about):
        number = int.from_bytes(random.bytes(8)) << 64 | next(numbers)
        one = seen(origin, facts(number, **about), codewords)
        jpeg = random.bytes(JPEG_BYTES)
        return replace(one, sightings=[replace(its, thumbnail=jpeg) for its in one.sightings])

    written = [
        photo([word], city=city, taken_at=datetime(2023, month, 15, tzinfo=UTC))
        for city, month, word, _ in product(CITIES, MONTHS, COMMON, range(2))
    ]
    written += [photo([0] * 10, taken_at="2023-12-20") for _ in range(200)]
    written += [photo([RARE], taken_at="2015-03-15") for _ in range(20)]
    written += [
        photo([0], city=None, taken_at=None, brand=brand, season=season)
        for brand, season, _ in product("AB", ("2019 SS", "2019 FW"), range(10))
    ]
    Writer(database, origin).write(written)
    return written


@pytest.fixture
def thin_to(store_settings, database, photos):
    def thin_to(thumbnails):
        gigabytes = thumbnails * JPEG_BYTES / 1e9
        with open_store(store_settings.model_copy(update={"thumbnail_gigabytes": gigabytes})):
            Pace(database).roll_up()  # as both runtimes do

    return thin_to


def test_within_the_budget_nothing_goes(database, photos):
    roll_up(database)
    assert database.rows(f"SELECT count() {PICTURED}") == database.rows(
        "SELECT count() FROM sightings"
    )


def test_the_budget_holds_and_every_codeword_city_and_month_keeps_a_picture(database, thin_to):
    counted = "SELECT (SELECT count() FROM sightings), (SELECT sum(sightings) FROM histograms)"
    roll_up(database)
    before = database.rows(counted)
    thin_to(3500)
    ((rows, size),) = database.rows(STORED)
    assert 2000 * JPEG_BYTES < size <= 3500 * JPEG_BYTES
    assert database.rows("SELECT count() FROM thumbnails") == [(rows,)]
    assert database.rows(counted) == before
    cells = "SELECT uniqExact(codeword, city, toYYYYMM(day), brand, season)"
    assert database.rows(f"{cells} {PICTURED}") == database.rows(f"{cells} FROM sightings")


def test_a_tiny_budget_starves_no_codeword_and_is_not_tried_again(database, thin_to):
    thin_to(1)
    query = f"SELECT codeword, count(), uniqExact(city) {PICTURED} WHERE city != '' GROUP BY 1"
    kept = {codeword: rest for codeword, *rest in database.rows(query)}
    assert kept.pop(RARE) == [LEAST_EXAMPLES, 1]
    assert sorted(kept) == list(COMMON)
    assert {cities for _, cities in kept.values()} == {len(CITIES)}
    assert np.ptp([pictures for pictures, _ in kept.values()]) <= 1
    assert database.rows(f"SELECT uniqExact(brand, season) {PICTURED} WHERE city = ''") == [(4,)]

    part = STORED.replace("sum(rows), sum(bytes_on_disk)", "name")
    before = database.rows(part)
    roll_up(database)
    assert database.rows(part) == before


def test_a_replay_brings_no_picture_back_and_one_under_way_is_spared(
    database, origin, photos, thin_to
):
    database.insert("thumbnail_rows", [(bytes(16), 0, b"its photo's row is still to come")])
    thin_to(3500)
    before = database.rows(STORED)
    Writer(database, origin).write(photos)
    assert database.rows(STORED) == before
    assert database.rows("SELECT count() FROM thumbnails WHERE photo_id = repeat('0', 32)") == [
        (1,)
    ]


def test_pages_show_the_outfits_that_were_kept(database, store_settings, thin_to):
    thin_to(1)
    left = {one for (one,) in database.rows("SELECT photo_id || '/' || person FROM thumbnails")}
    desk = Desk(store_settings)
    try:
        client = TestClient(create_app(desk), base_url="http://127.0.0.1")
        for row in client.get("/api/common", params={"top": 100}).json()["rows"]:
            assert len(left.intersection(row["outfits"])) == len(row["outfits"]) == LEAST_EXAMPLES
        gone = "SELECT photo_id || '/' || person FROM sightings WHERE codeword = 1 ORDER BY day"
        ((outfit,), *_) = database.rows(gone)
        assert client.get(f"/api/outfits/{outfit}").status_code == 404
        panels = [f"search?outfit={outfit}", "nearest?mix=street=100", "common?window=2023-01"]
        for panel in [*panels, f"style?style={RARE}", "movers?city=Paris"]:
            reply = client.get(f"/panel/{panel}")
            assert reply.status_code == 200
            assert "empty failing" not in reply.text, reply.text
    finally:
        desk.close()
