from pathlib import Path

import numpy as np
from PIL import Image

from stylestream.training.compare_descriptors import compare_descriptors
from stylestream.training.compare_models import cross_validated, figures_of
from stylestream.training.labels import Example
from tests.commands import records
from tests.made_up import blotches

LABELS = np.arange(400) % 4
EXAMPLES = [
    Example(Path(), f"label {one}", "", "all", False, str(at // 8)) for at, one in enumerate(LABELS)
]


def test_the_svm_finds_which_half_knows_the_label():
    descriptors = np.random.default_rng(0).normal(size=(400, 256))
    descriptors[np.arange(400), 128 + LABELS] += 12
    found = {one.source: one.value for one in compare_descriptors(EXAMPLES, descriptors)}
    assert found["StyleNet"] < 0.35 < 0.9 < found["colour"]


def test_tukey_tells_a_better_model_from_two_equal_ones():
    random = np.random.default_rng(0)

    def model(skill):
        def scores(targets, learned, tested):
            assert not set(learned // 8) & set(tested // 8)
            return random.normal(size=(len(tested), 4)) + skill * np.eye(4)[LABELS[tested]]

        return scores

    runs = cross_validated({"a": model(1), "b": model(1), "c": model(2)}, EXAMPLES, repeats=3)
    found = {(one.measure, one.source): one.value for one in figures_of(runs)}
    assert runs["a"].shape == (30, 3)
    assert (
        found["top-1, Tukey's p", "b less a"] > 0.05 > 0.001 > found["top-1, Tukey's p", "c less a"]
    )
    assert found["top-1, Tukey's difference", "c less a"] > 0.1


def test_a_folder_for_each_class_is_enough(tmp_path):
    for colour in ("red", "blue"):
        (tmp_path / "set" / colour).mkdir(parents=True)
        for seed in range(12):
            tinted = Image.blend(
                blotches(seed, (60, 150)), Image.new("RGB", (60, 150), colour), 0.8
            )
            tinted.save(tmp_path / "set" / colour / f"{seed}.jpg")
    assert {one["source"]: one["value"] for one in records("evaluate", "set")}["colour"] == 1
    compared = records("evaluate", "set", "--models", "--repeats", 1, "--plot", "a.svg")
    top_1 = {one["source"]: one["value"] for one in compared if one["measure"] == "top-1"}
    assert len(top_1) == 5
    assert top_1["ML-GCN on our trunk"] > 0.8
