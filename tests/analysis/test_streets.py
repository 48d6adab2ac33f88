import numpy as np
import pytest
from msgspec.structs import replace

from stylestream import analysis
from stylestream.analysis.question import Question
from stylestream.errors import UserError
from tests.analysis.worlds import FADER, RISER, SIGNATURE, SUMMERY, new_world, usual_shares
from tests.made_up import facts, seen


def where_from(store, outfit):
    query = (
        "SELECT city, toStartOfMonth(day), codeword FROM sightings WHERE "
        "photo_id = {id:String} AND person = {at:UInt8}"
    )
    photo, person = outfit.split("/")
    city, month, codeword = store.database.rows(query, id=photo, at=int(person))[0]
    return city, f"{month:%Y-%m}", codeword


def test_changes_are_the_ftds_and_show_outfits_of_their_city_and_window(planted):
    frame = analysis.changes(planted, city="paris", window="2022-06")
    first = frame.iloc[0]
    assert (first["kind"], first["style"], first["beyond_chance"]) == (
        "appearing",
        str(RISER),
        True,
    )
    assert first["low"] < 8 / usual_shares(1)[17].sum() * 0.8 < first["high"]
    assert {where_from(planted, one) for one in first["outfits"]} == {("Paris", "2022-06", RISER)}
    ftd = planted.sql(
        "SELECT toString(codeword) AS style, delta, kind FROM ftd WHERE city = 'Paris' "
        "AND period = 'month' AND window_start = '2022-06-01'"
    )
    both = frame.merge(ftd, on=["style", "kind"])
    assert len(both) == len(frame) > 10
    assert np.allclose(both["delta_x"], both["delta_y"])


def test_a_style_that_is_gone_is_shown_from_the_window_before(planted):
    frame = analysis.movers(planted, city="Paris", level="codeword")
    gone = frame[frame["kind"] == "fading"].iloc[0]
    assert (gone["style"], gone["share"], gone["beyond_chance"]) == (str(FADER), 0, True)
    assert where_from(planted, gone["outfits"][0]) == ("Paris", "2023-11", FADER)


def test_the_outfits_are_those_nearest_to_the_centroid(tmp_path):
    with new_world(tmp_path / "store") as world:
        photos = [seen(world.origin, facts(number), [4]) for number in range(9)]
        for number, photo in enumerate(photos):
            moved = np.frombuffer(photo.sightings[0].descriptor, np.int8).copy()
            moved[: 9 - number] += 1
            photo.sightings[0] = replace(photo.sightings[0], descriptor=bytes(moved))
        world.write(photos)
    with analysis.connect(tmp_path / "store") as store:
        (row,) = analysis.common(store, level="codeword").to_dict("records")
    assert [int(one[:32], 16) for one in row["outfits"]] == [8, 7, 6, 5, 4, 3]
    assert row["thin"]


def test_cities_that_differ_are_told_apart_and_mapped_apart(planted):
    frame = analysis.perception(planted, city=["Paris", "Tokyo"])
    assert frame.attrs["accuracy"] > 0.95
    assert frame.groupby("city")["share"].sum().tolist() == pytest.approx([1, 1])
    assert strangers_next_door(analysis.tsne(planted, city=["Paris", "Tokyo"])) < 0.05


def strangers_next_door(points):
    apart = np.hypot(*(np.subtract.outer(*[points[axis].to_numpy()] * 2) for axis in "xy"))
    cities = points["city"].to_numpy()
    return np.mean(cities[np.argsort(apart)[:, 1]] != cities)


def test_similarity_and_what_sets_a_city_apart(planted):
    first, *others = analysis.similarity(planted, window="2021", threshold=0.8).to_dict("records")
    assert ({first["city"], first["other"]}, first["linked"]) == ({"London", "Paris"}, True)
    assert [one["linked"] for one in others] == [False, False]
    assert analysis.similarity(planted, city="London")["other"].tolist() == ["Paris", "Tokyo"]
    assert analysis.distinctive(planted, city="Tokyo")["style"][0] == str(SIGNATURE)


def test_the_leader_and_its_lag_are_found(planted):
    frame = analysis.leads(planted)
    assert frame[["style", "leader", "follower", "lag"]].values.tolist() == [
        [str(RISER), "Paris", "London", 4]
    ]


def test_identical_cities_show_nothing(control):
    told = analysis.perception(control)
    assert told.attrs["accuracy"] == pytest.approx(1 / 3, abs=0.08)
    assert "do not tell" in told.attrs["notes"][0]
    assert strangers_next_door(analysis.tsne(control)) > 0.5
    assert analysis.distinctive(control).empty
    assert analysis.leads(control).empty
    assert analysis.similarity(control)["similarity"].min() > 0.95
    assert not analysis.movers(control, period="year", level="codeword")["beyond_chance"].any()


def test_a_photographers_habits_do_not_tell_the_city(tmp_path):
    """Each always shoots one codeword. If they were on both sides, that would tell their city."""
    with new_world(tmp_path / "store") as world:
        photos = []
        for who, codeword in enumerate(world.random.permutation(120).tolist()):
            for day in range(1, 26):
                about = facts(
                    len(photos),
                    1,
                    ("Paris", "Tokyo")[who % 2],
                    f"2024-03-{day:02}",
                    photographer=f"p{who}",
                )
                photos.append(seen(world.origin, about, [codeword]))
        world.write(photos)
    with analysis.connect(tmp_path / "store") as store:
        assert analysis.perception(store).attrs["accuracy"] < 0.7


def test_a_forecast_knows_the_season_and_beats_last_year(control):
    frame = analysis.forecast(control, city="Paris", style=SUMMERY)
    truth = (usual_shares(1) / usual_shares(1).sum(axis=1, keepdims=True))[:12, SUMMERY]
    assert [f"{one}" for one in frame["window_start"].iloc[[0, -1]]] == ["2024-01-01", "2024-12-01"]
    assert frame["share"].to_numpy() == pytest.approx(truth, rel=0.2, abs=0.01)
    assert ((frame["low"] < truth) & (truth < frame["high"])).mean() >= 0.75
    errors = analysis.forecast(control, level="codeword", top=20, backtest=True)
    assert errors["error"].mean() < 0.85 * errors["error_of_last_year"].mean()
    assert 0.7 < errors["coverage"].mean() < 0.92


@pytest.mark.parametrize(
    "dates", [("2022", "2022"), ("2022-03-10", "2022-05-03"), ("2022-W10", "2022-W12")]
)
def test_dates_select_exactly_their_days(planted, dates):
    asked = Question(since=dates[0], until=dates[1])
    frame = analysis.common(planted, since=dates[0], until=dates[1], top=200, level="codeword")
    query = (
        "SELECT count() FROM sightings WHERE toDate(local_time) >= "
        "{first:Date} AND toDate(local_time) < {end:Date}"
    )
    assert [(frame["sightings"].sum(),)] == planted.database.rows(
        query, first=asked.first, end=asked.end
    )


def test_a_history_is_of_a_codeword_a_family_or_a_label_by_key_or_name(planted):
    by_key = analysis.history(planted, style=RISER, city="Paris", period="year")
    assert by_key.equals(
        analysis.history(planted, style=by_key["name"][0].upper(), city="Paris", period="year")
    )
    family = planted.sql(f"SELECT family FROM codewords WHERE codeword = {RISER}")["family"][0]
    assert (
        analysis.history(planted, style=f"family:{family}", city="Paris", period="year")["share"]
        >= by_key["share"]
    ).all()
    mix = analysis.mix(planted, city="Paris", period="year")
    label = analysis.history(planted, style="glamorous", city="Paris", period="year")
    assert label["share"].tolist() == pytest.approx(mix[mix["style"] == "sexy"]["share"].tolist())


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("changes", {"city": "Oslo"}, "no city 'Oslo'. It has: London"),
        ("changes", {"window": "2010"}, "no outfits in two years running"),
        ("changes", {"since": "03/04/2024"}, "is no date"),
        ("changes", {"brand": "Aa"}, "has no option brand"),
        ("history", {"style": "99999"}, "no style"),
        ("leads", {"since": "2023"}, "24 months"),
        ("forecast", {"horizon": 13}, "a year ahead"),
        ("perception", {"city": "Paris"}, "two cities"),
        ("seasons", {"until": "2000"}, "brand and season"),
    ],
)
def test_what_cannot_be_answered_says_why(planted, name, options, cause):
    with pytest.raises(UserError, match=cause):
        getattr(analysis, name)(planted, **options)


@pytest.mark.parametrize(("named", "is_sure"), [(False, True), (True, False)])
def test_unnamed_photos_are_each_a_voice_and_a_named_shoot_is_one(tmp_path, named, is_sure):
    with new_world(tmp_path / "store") as world:
        usual = [(month, codeword) for month in (3, 4) for codeword in [*range(100), 0, 0, 0]]
        photos = []
        for at, (month, codeword) in enumerate(usual + [(4, 120)] * 400):
            who = "" if not named else "Ann" if codeword == 120 else f"p{at}"
            photos.append(
                seen(
                    world.origin,
                    facts(at, taken_at=f"2024-0{month}-15", photographer=who),
                    [codeword],
                )
            )
        world.write(photos)
    with analysis.connect(tmp_path / "store") as store:
        first = analysis.movers(store, level="codeword").iloc[0]
    assert (first["style"], first["beyond_chance"]) == ("120", is_sure)


def test_a_style_in_a_week_is_that_weeks(planted):
    chosen = {"city": "Paris", "window": "2022-W11"}
    every = analysis.common(planted, level="codeword", top=200, **chosen).set_index("style")
    own = analysis.style(planted, style=FADER, **chosen)
    assert own["sightings"].tolist() == [every["sightings"][str(FADER)]]


def test_a_few_outfits_a_month_give_no_forecast(tmp_path):
    with new_world(tmp_path / "store") as world:
        world.street("Paris", usual_shares(1), outfits=4)
    with analysis.connect(tmp_path / "store") as store, pytest.raises(UserError, match="about 20"):
        analysis.forecast(store, period="month")
