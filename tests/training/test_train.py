import csv

import numpy as np
import pytest

from stylestream.training.evaluate_detector import match
from stylestream.training.mlgcn import label_graph
from tests.commands import records, some_of_the_photos, stylestream

OWN = {"sexy": "Evening", "street": "Casual"}


def test_the_label_graph_links_labels_that_come_together():
    graph = label_graph(np.array([[0.75, 0.25, 0], [1, 0, 0], [0, 0, 1]]))
    assert graph == pytest.approx(np.array([[0.8, 0.2, 0], [0.2, 0.8, 0], [0, 0, 1]]))


def test_a_true_person_is_matched_once():
    true = np.array([[0, 0, 40, 100], [100, 0, 140, 100]], float)
    assert match(true, true[[0, 0]] + 1, image_height=200) == (1, 2, 1, 2)


def test_the_shipped_models_reach_their_figures(data):
    labels, boxes = data / "outfits" / "labels.csv", data / "photos" / "boxes.csv"
    rows = records("evaluate", labels, "--boxes", boxes)
    overall = {row["measure"]: row["value"] for row in rows if row["source"] == "all"}
    floors = {
        "detector recall": 0.89,
        "detector precision": 0.87,
        "main-style accuracy": 0.73,
        "paper's top-1": 0.88,
        "vote of 20 nearest descriptors": 0.64,
        "neighbours kept, by the trunk's class token": 0.5,
    }
    assert {name: overall[name] for name, floor in floors.items() if overall[name] < floor} == {}
    assert overall["calibration error"] < 0.04
    assert overall["source told by a linear probe"] < 0.78
    assert min(row["value"] for row in rows if row["measure"].startswith("usable")) >= 0.95


def test_own_labels_train_alike_for_a_seed_and_reach_the_store(data, tmp_path):
    rows = csv.DictReader((data / "outfits" / "labels.csv").read_text().splitlines())
    chosen = [row for row in rows if row["main"] in OWN and row["split"] == "train"][:100]
    lines = (
        f"{data / 'outfits' / row['file']};{OWN[row['main']]};{'test' if n < 30 else 'train'}"
        for n, row in enumerate(chosen)
    )
    (tmp_path / "labels.csv").write_text("\n".join(["Image;Label;Split", *lines]))
    for folder in ("first", "second"):
        stylestream("train", "labels.csv", "--seed", 3, "-o", folder)
    for file in (tmp_path / "first").iterdir():
        assert file.read_bytes() == (tmp_path / "second" / file.name).read_bytes()
    assert records("evaluate", "labels.csv", "--heads", "first")[0]["value"] >= 0.8
    unsplit = (tmp_path / "labels.csv").read_text().replace(";test", ";train")
    (tmp_path / "unsplit.csv").write_text(unsplit)
    assert "flatter" in stylestream("evaluate", "unsplit.csv", "--heads", "first", status=1)

    stylestream("run", some_of_the_photos(data, tmp_path / "manifest.csv", 8), "--heads", "first")
    sighting, *_ = records("sql", "SELECT * FROM sightings")
    assert sighting["styles"].keys() == {"casual", "evening"}
    five = sum(sighting[name] for name in ("street", "retro", "sexy", "modern", "sporty"))
    assert five == pytest.approx(1, abs=1e-3)
