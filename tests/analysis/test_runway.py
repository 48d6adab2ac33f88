from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from stylestream import analysis
from stylestream.codebook.codewords import CODEBOOK_FILE
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.origin import Origin, settle_origin
from stylestream.store.schema import open_store
from stylestream.vision.heads import HEADS_FILE, STYLES
from tests.analysis.worlds import LEANS, SEASONS, new_world

# The paper's table 6: the model's mean and deviation, the experts', and t. Ten brands each.
TABLE_6 = {
    "street": (0.421310, 0.091024, 0.446591, 0.166779, -0.421),
    "modern": (0.166697, 0.052651, 0.223546, 0.110743, -1.466),
    "retro": (0.093690, 0.034900, 0.270497, 0.145452, -3.738),
    "sexy": (0.143713, 0.094641, 0.190562, 0.165157, -0.778),
    "sporty": (0.135012, 0.043655, 0.588962, 0.107655, -12.357),
}


def test_the_t_tests_give_the_papers_table():
    tests = [analysis.t_test(*moments, 10) for *moments, _ in TABLE_6.values()]
    assert [round(t, 3) for t, _ in tests] == [row[-1] for row in TABLE_6.values()]
    assert [p for _, p in tests] == pytest.approx([0.679, 0.167, 0.004, 0.447, 0], abs=0.003)


def test_a_store_with_own_labels_gives_the_papers_figures_on_them(tmp_path):
    shipped, own = Origin.from_folder(None), np.array(["evening wear", "goth", "sportive"])
    heads = replace(
        shipped.heads, own_labels=own, own_classifier=shipped.heads.style_classifier[:, :3]
    )
    Path(HEADS_FILE).write_bytes(heads.to_bytes())
    Path(CODEBOOK_FILE).write_bytes(shipped.codebook.to_bytes())
    with open_store(Settings(data="store"), create=True) as database:
        settle_origin(database, Path())
    with new_world(tmp_path / "store") as world:
        for at, brand in enumerate("ABC"):
            for season in SEASONS[:2]:
                world.runway(brand, season, [[1, 0, 0, 0, 0, *np.roll([0.7, 0.2, 0.1], at)]] * 4)
        store, labels = world.store, ["evening wear", "goth", "sportive (label)"]
        pairs, placed = analysis.dependency(store), analysis.positioning(store)
        usual = pairs[pairs["share"] == 1].set_index("first")["second"]
        assert usual[labels].tolist() == [*labels[1:], labels[0]]
        assert np.diag(placed[labels]) == pytest.approx([0.7] * 3)
        assert analysis.seasons(store, brand="B")["share"][:3].tolist() == [0.1, 0.7, 0.2]
        assert set(analysis.clusters(store)["style"]) == set(labels)
        assert analysis.scale(store)["street"].min() == 1
        for frame in (pairs, placed):
            analysis.plot(frame, "plot.svg", store)
            assert not {"street", "masculine"} & set(Path("plot.svg").read_text().split())


def test_the_manifest_says_what_is_sportive_and_else_the_threshold(tmp_path):
    sporty, plain = [0.1, 0.2, 0, 0, 0.7], [0.6, 0, 0, 0.3, 0.1]
    with new_world(tmp_path / "store") as world:
        world.runway("Acme", "2020 SS", [sporty] * 3, sportive=False)
        world.runway("ACME", "2020 FW", [plain], sportive=True)
        world.runway("Zed", "2020 FW", [sporty, sporty, plain, plain])
    with analysis.connect(tmp_path / "store") as store:
        frame = analysis.sportive(store)
        assert frame.values[:, :6].tolist() == [
            ["Zed", 4, 2, 1, 1, 0.5],
            ["ACME", 4, 1, 2, 1, 0.25],
        ]
        assert frame["thin"].all()
        assert analysis.sportive(store, threshold=0.05, brand="zed")["share"].tolist() == [1]
        given = analysis.dependency(store, sportive=True).query("share > 0")
        assert given.values[:, :3].tolist() == [["street", "modern", 1], ["sporty", "retro", 2]]


def test_seasons_come_in_the_calendars_order_and_show_the_planted_rise(planted):
    sporty = analysis.seasons(planted).query("style == 'sporty'")
    assert sporty["season"].tolist() == SEASONS
    assert sporty["low"].iloc[-1] > 2 * sporty["high"].iloc[0]
    assert analysis.seasons(planted, window="2020")["season"].unique().tolist() == SEASONS[4:]


def groups(frame, member):
    return sorted(sorted(set(some[member])) for _, some in frame.groupby("cluster"))


def test_brands_cluster_and_lie_as_the_papers_axes_say(planted):
    planted_groups = [["Aa", "Ab"], ["Ba", "Bb"], ["Ca", "Cb"]]
    frame = analysis.positioning(planted)
    assert (
        groups(frame, "brand")
        == groups(analysis.clusters(planted, of="brands"), "brand")
        == planted_groups
    )
    at = frame.set_index("brand")
    assert at.x["Ba"] > 0 > max(at.x["Aa"], at.x["Ca"])
    assert at.y["Aa"] > 0 > max(at.y["Ba"], at.y["Ca"])
    assert frame.attrs["stress"] < 0.01
    assert frame.attrs["congruence"] == pytest.approx(np.sqrt(1 - frame.attrs["stress"]), abs=1e-4)
    assert ["modern", "sexy", "street"] in groups(analysis.clusters(planted), "style")
    assert analysis.positioning(planted, by="city")["city"].tolist() == ["London", "Paris", "Tokyo"]


def test_identical_brands_show_nothing(control):
    assert set(analysis.positioning(control)["cluster"]) == {1}
    for of in ("brands", "styles", "seasons"):
        assert set(analysis.clusters(control, of=of)["cluster"]) == {1}
    second = analysis.dependency(control)
    assert ((second["low"] < 0.25) & (second["high"] > 0.25)).mean() >= 0.85


def test_the_scale_the_types_and_the_nearest_outfits(planted):
    frame = analysis.scale(planted, brand="Ba")
    assert len(frame) == 240
    assert np.allclose(
        frame[["x", "y", "z"]].T,
        [frame.sexy - frame.street, frame.modern - frame.retro, frame.sporty],
    )
    commonest = analysis.types(planted).sort_values("share").groupby("brand")["type"].last()
    assert commonest[["Aa", "Ba", "Ca"]].tolist() == ["street", "sexy/retro", "modern"]
    near = analysis.nearest(planted, mix="Glamorous: 70%, sporty=30", top=5)
    every = analysis.scale(planted)
    distances = np.linalg.norm(every[list(STYLES)] - [0, 0, 0.7, 0, 0.3], axis=1)
    assert near["outfit"].tolist() == every["outfit"][np.argsort(distances)[:5]].tolist()
    with pytest.raises(UserError, match="no option city"):  # passers-by are never picked so
        analysis.nearest(planted, mix="sexy=1", city="Paris")


@pytest.mark.parametrize("by", ["photo_id", "path", "brand", "long"])
def test_experts_who_agree_correlate_and_those_who_guess_do_not(planted, tmp_path, by):
    outfits = planted.sql(
        "SELECT * FROM sightings JOIN photos USING photo_id WHERE brand != '' ORDER BY photo_id"
    )[::10]
    ratings = (1 + 4 * outfits[list(STYLES)]).assign(
        retro=np.random.default_rng(0).integers(1, 6, len(outfits))
    )
    key = {"path": outfits["source"].str[1:], "brand": outfits["brand"].str.upper()}.get(
        by, outfits["photo_id"]
    )
    table = ratings.assign(**{by.replace("long", "photo_id"): key})
    table = table.melt("photo_id", var_name="Style", value_name="Rating") if by == "long" else table
    table.to_csv(tmp_path / "ratings.csv", sep=";", decimal=",", index=False)
    frame = analysis.experts(planted, ratings=tmp_path / "ratings.csv").set_index("style")
    assert frame["r"][["street", "sexy", "modern"]].min() > 0.98
    assert frame["t_p"]["street"] > 0.8 and frame["t_p"]["retro"] < 0.001 < frame["r_p"]["retro"]  # noqa: PT018
    assert len(frame.attrs["maps"]) == 2 * len(LEANS)


def test_a_rating_off_the_scale_is_named(planted, tmp_path):
    (tmp_path / "r.csv").write_text("brand,street\nAa,7\n")
    with pytest.raises(UserError, match="line 2: '7' is no rating"):
        analysis.experts(planted, ratings="r.csv")
