from datetime import date, datetime
from itertools import permutations

import pytest
from msgspec.structs import replace

from stylestream.aggregator import stored
from stylestream.aggregator.rollup import roll_up
from stylestream.aggregator.writer import Writer
from stylestream.errors import Reason, UserError
from stylestream.events import Reject
from tests.made_up import facts, seen


@pytest.fixture
def writer(database, origin):
    return Writer(database, origin)


def test_a_sighting_shows_its_codeword_styles_and_descriptor(database, origin, writer):
    about = facts(1, city="Tokyo", taken_at="2024-03-31T20:30", photographer="Ann Example")
    assert writer.write([]).new == 0
    assert writer.write([seen(origin, about, [7])]).new == 1
    ((*row, descriptor),) = database.rows(
        "SELECT person, city, toString(taken_at), toString(local_time), codebook, codeword, "
        "family, sexy, styles['sexy'], descriptor FROM sightings"
    )
    codeword = origin.codebook.codewords[7]
    times = "2024-03-31 20:30:00", "2024-04-01 05:30:00"
    assert row == [0, "Tokyo", *times, 1, 7, codeword.family, 0.5, 0.5]
    assert bytes(round(value * 127) % 256 for value in descriptor) == codeword.centroid
    assert b"Ann" not in database.run("SELECT * FROM photo_rows")


def test_new_facts_alone_move_a_photo_with_its_sightings(database, origin, writer):
    writer.write([seen(origin, facts(1), [3, 4])])
    roll_up(database)
    assert writer.write([facts(1, offered_at=2, city="Seoul", taken_at="2020-01-10")]).new == 0
    roll_up(database)
    assert database.rows(
        "SELECT city, window_start, codeword FROM histograms WHERE period = 'year' ORDER BY 3"
    ) == [("Seoul", date(2020, 1, 1), 3), ("Seoul", date(2020, 1, 1), 4)]


def test_the_same_facts_again_write_nothing(database, origin, writer):
    writer.write([seen(origin, facts(1), [3])])
    writer.write([facts(1, offered_at=2)])
    assert database.rows("SELECT version FROM photo_rows") == [(1,)]


def test_a_photo_seen_again_with_fewer_people_keeps_no_extra_sighting(database, origin, writer):
    writer.write([seen(origin, facts(1), [3, 4, 5])])
    writer.write([seen(origin, facts(1, offered_at=2), [3])])
    assert database.rows("SELECT codeword FROM sightings") == [(3,)]


def test_a_writer_that_slept_through_a_move_cannot_undo_it(database, origin, writer, monkeypatch):
    old, new = (seen(origin, facts(1, n, city), [3]) for n, city in ((1, "Paris"), (2, "Seoul")))
    writer.write([old, new])
    sleeper, before_it_slept = Writer(database, origin), stored.Whereabouts({}, {})
    monkeypatch.setattr(stored, "whereabouts", lambda *_: before_it_slept)
    sleeper.write([old])
    assert database.rows("SELECT city FROM photos") == [("Seoul",)]


def test_runway_photos_stay_out_of_the_histograms(database, origin, writer):
    about = facts(1, city=None, taken_at=None, brand="Acme", season="2020 FW")
    writer.write([seen(origin, about, [3])])
    roll_up(database)
    assert database.rows("SELECT city, brand, season, taken_at FROM sightings") == [
        ("", "Acme", "2020 FW", None)
    ]
    assert not database.rows("SELECT * FROM histograms")


def test_a_reject_is_listed_once_and_goes_when_its_source_is_stored(database, origin, writer):
    for offered_at in (1, 2):
        writer.write([Reject("/photos/1.jpg", offered_at, Reason.NO_DATE, "why")])
    assert database.rows("SELECT source, reason FROM rejects") == [("/photos/1.jpg", "no_date")]
    writer.write([seen(origin, facts(1, offered_at=3), [])])
    assert not database.rows("SELECT * FROM rejects")


def test_a_later_offer_keeps_the_attribution_that_it_lacks(database, origin, writer):
    said = {"photographer": "ann", "licence": "CC BY", "credit": "Ann", "page": "https://a.example"}
    history = [(1, "Paris", said), (2, "Paris", {"licence": "CC BY-SA"}), (3, "Seoul", {})]
    for number, order in enumerate(2 * list(permutations(history))):
        batch = [seen(origin, facts(number, at, city, **more), [3]) for at, city, more in order]
        for some in [batch] if number < 6 else [[one] for one in batch]:
            writer.write(some)
    writer.write([facts(number, 9, "Seoul", feed="/photos") for number in range(12)])
    assert database.rows(
        "SELECT city, feed, photographer != 0, licence, credit, page, count() "
        "FROM counted_rows GROUP BY ALL"
    ) == [("Seoul", "/photos", 1, "CC BY-SA", "Ann", "https://a.example", 12)]


@pytest.mark.parametrize("reject_first", [False, True])
def test_a_stored_photo_is_not_listed_for_lack_of_a_place(database, origin, writer, reject_first):
    photo = seen(origin, facts(1), [3])
    reject = Reject("/copies/1.jpg", 2, Reason.NO_PLACE, "why", photo_id=photo.facts.photo_id)
    for outcome in [reject, photo] if reject_first else [photo, reject]:
        (end,) = writer.write([outcome]).ends
    assert not isinstance(end, Reject)
    assert not database.rows("SELECT * FROM rejects")


def test_sightings_of_other_heads_are_refused(origin, writer):
    with pytest.raises(UserError, match="other heads"):
        writer.write([replace(seen(origin, facts(1), [3]), heads="another")])


def test_a_batch_over_many_years_and_with_hostile_names(database, origin, writer):
    city = replace(facts(0).city, name="O'Fallon\\ {x:String} %s\t東京")
    days = [datetime.fromisoformat(f"{1905 + n % 118}-06-{1 + n % 28:02}T12Z") for n in range(2500)]
    batch = [replace(facts(n, taken_at=day), city=city) for n, day in enumerate(days)]
    writer.write([seen(origin, about, [1]) for about in batch])
    writer.write([replace(about, offered_at=2, licence="CC0") for about in batch])
    roll_up(database)
    assert database.rows(
        "SELECT city, count(), sum(sightings) FROM histograms WHERE period = 'year' GROUP BY city"
    ) == [(city.name, 118, 2500)]
    assert database.rows("SELECT DISTINCT licence FROM photos") == [("CC0",)]
