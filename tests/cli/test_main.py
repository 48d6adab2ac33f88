import subprocess
import sys
from pathlib import Path

import pytest

from stylestream.settings import Settings
from stylestream.store.schema import open_store
from tests.commands import stylestream
from tests.made_up import blotches


def test_help_imports_nothing_heavy():
    code = "import sys, stylestream.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "pydantic", "chdb", "openvino"} & set(modules)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "absent.csv"], "absent.csv is no file or folder"),
        (["run", "."], "there are no photos in"),
        (["sql", "SELECT 1"], "there is no store in"),
        (["report", "-o", "a.PDF"], "name it a.html"),
        (["train", "absent.csv"], "No such file"),
    ],
)
def test_bad_input_ends_in_one_line_and_leaves_nothing(arguments, cause):
    assert cause in stylestream(*arguments, status=1)
    assert not list(Path().iterdir())


def test_a_missing_model_says_how_to_supply_a_folder(tmp_path):
    blotches(1).save("photo.jpg")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": "hub", "STYLESTREAM_CACHE": "cache"}
    offline["STYLESTREAM_DETECTOR"] = "facebook/detr-resnet-50"
    line = stylestream("describe", "photo.jpg", env=offline, status=1)
    assert "set STYLESTREAM_DETECTOR to that folder" in line


def test_sql_in_each_format_keeps_text_as_text():
    query = "SELECT '=1+1' AS a, -2 AS b, 'x\\ey' AS c;"
    with open_store(Settings(), create=True):
        assert stylestream("sql", query, "--format", "csv") == "a,b,c\n'=1+1,-2,x\x1by\n"
        assert stylestream("sql", query, "--format", "JSON").startswith('{"a":"=1+1","b":-2')
        assert stylestream("sql", query).split()[-4:] == ["=1+1", "-2", "x", "y"]
        assert stylestream("sql", "SELECT city FROM ftd", "--format", "csv") == "city\n"
        assert "histograms" in stylestream("sql", "SHOW TABLES")
        stylestream("sql", "CREATE VIEW mine AS SELECT 7 AS n")
        assert stylestream("sql", "SELECT n FROM mine FORMAT TSV") == "7\n"
        assert "nonsense" in stylestream("sql", "SELECT nonsense", status=1)
