import csv
import io
import re
from pathlib import Path

import pytest
from PIL import Image
from pyarrow import parquet

from stylestream import analysis
from stylestream.analysis.catalogue import ANALYSES
from tests.analysis.worlds import LEANS, RISER, new_world
from tests.commands import records, some_of_the_photos, stylestream
from tests.test_docs import DOCS, blocks

NEEDS = {
    "history": {"style": RISER},
    "nearest": {"mix": "street=1"},
    "experts": {"ratings": "r.csv"},
}
NEEDS |= {"style": {"style": RISER}, "forecast": {"top": 4}, "changes": {"city": "Paris"}}


@pytest.mark.parametrize(
    "name", sorted(ANALYSES.keys() - {"search", "alerts", "status", "rejects"})
)
def test_each_analysis_is_drawn_with_its_title_and_is_in_the_manual(planted, tmp_path, name):
    rows = (
        f"{brand},{at % 5 + 1},2,{at % 3 + 1},4,{at % 2 + 1}\n" for at, brand in enumerate(LEANS)
    )
    (tmp_path / "r.csv").write_text("brand,street,retro,sexy,modern,sporty\n" + "".join(rows))
    frame = ANALYSES[name](planted, **NEEDS.get(name, {}))
    analysis.plot(frame, "plot.svg", planted)
    drawn = Path("plot.svg").read_text()
    assert frame.attrs["title"][:20].replace("'", "&#39;") in drawn.replace("'", "&#39;")
    assert "role-mark" in drawn
    assert not re.search(r"NaN|undefined", re.sub(r'href="[^"]*"', "", drawn))
    assert f"| `{name}` |" in (DOCS / "analyses.md").read_text()


def test_the_command_gives_the_functions_rows_in_each_format(worlds, planted):
    arguments = "analyze", "movers", "--city", "Paris", "--top", 2, "--data", worlds / "planted"
    frame = analysis.movers(planted, city="Paris", top=2)
    assert [one["share"] for one in records(*arguments)] == frame["share"].tolist()
    as_csv = csv.DictReader(io.StringIO(stylestream(*arguments, "--format", "csv")))
    assert [one["name"] for one in as_csv] == frame["name"].tolist()
    assert frame["name"][0] in stylestream(*arguments, "--plot", "a.PNG")
    assert Image.open("a.PNG").width > 600


def test_a_photo_finds_itself_also_mirrored_and_smaller(data, tmp_path):
    stylestream("run", some_of_the_photos(data, tmp_path / "m.csv", 40))
    (stored,) = records(
        "sql",
        "SELECT * FROM photos WHERE source LIKE '%/street%' AND people = 1 ORDER BY source LIMIT 1",
    )
    image = Image.open(stored["source"])
    image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).reduce(2).save("query.jpg")
    first, second = records(
        "analyze", "search", "--photo", "query.jpg", "--top", 2, "--plot", "a.png"
    )
    assert first["outfit"].startswith(stored["photo_id"])
    assert first["distance"] < 0.7 * second["distance"]
    history = records("analyze", "history", "--photo", stored["source"], "--city", stored["city"])
    assert sum(one["sightings"] for one in history) >= 1


def test_an_export_has_the_views_rows(worlds, planted):
    chosen = "--data", worlds / "planted"
    stylestream("export", "-o", "out", *chosen)
    for path in Path("out").iterdir():
        assert [(len(parquet.read_table(path)),)] == planted.database.rows(
            f"SELECT count() FROM {path.stem}"
        )
    assert len(parquet.read_table("out/sightings.parquet")["descriptor"][0]) == 256
    stylestream("export", "photos", "-o", "a.csv", "--city", "paris", "--since", "2023-12", *chosen)
    assert [one["city"] for one in csv.DictReader(Path("a.csv").read_text().splitlines())] == [
        "Paris"
    ] * 200


def test_a_name_from_a_feed_stays_text_in_an_export(tmp_path):
    with new_world(tmp_path / "stylestream-data") as world:
        world.runway("=cmd()", "2020 FW", world.mixes(1))
    stylestream("export", "photos", "-o", "a.csv")
    assert ",'=cmd()," in Path("a.csv").read_text()


def test_every_recipe_and_the_python_example_give_rows(worlds, planted):
    for query in blocks("recipes.md", "sql"):
        assert planted.database.rows(query), query
    example, names = blocks("analyses.md", "python")[0], {}
    exec(example.replace("stylestream-data", str(worlds / "planted")), names)
    assert len(names["frame"])
