import csv
import io
import json

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from stylestream.errors import UserError
from stylestream.tables import MAX_LINE, Table

COLUMNS = {"path": ("file",), "city": ()}
CLEAN = [{"path": "a.jpg", "city": "Zürich"}, {"path": "b, c.jpg", "city": "Paris"}]


def read(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(Table(path, COLUMNS, needs_one_of=["path"]))


@pytest.mark.parametrize(
    "content",
    [
        'path,city\na.jpg,Zürich\n"b, c.jpg",Paris\n',
        "\ufeffPath;CITY\r\na.jpg;Zürich\r\nb, c.jpg;Paris",
        "My photos, 2024\n\nFile\tcity\n\na.jpg\tZürich\n\t\nb, c.jpg\t Paris \n",
        "sep=;\ncity;more;path\nZürich;1;a.jpg\ncity;more;path\nParis;2;b, c.jpg\n",
        "path;city\ra.jpg;Zürich\rb, c.jpg;Paris\r".encode("cp1252"),
        "path\tcity\na.jpg\tZürich\nb, c.jpg\tParis\n".encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content)] == CLEAN


def test_json_lines_and_parquet_read_the_same(tmp_path):
    lines = "\n\n".join(map(json.dumps, CLEAN))
    assert [row.cells for row in read(tmp_path, lines, "table.jsonl")] == CLEAN
    buffer = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(CLEAN), buffer)
    assert [row.cells for row in read(tmp_path, buffer.getvalue(), "table.parquet")] == CLEAN


@given(
    st.lists(st.text("abcé東,;|\"' ", max_size=8).map(lambda text: f"x{text}y"), max_size=6),
    st.sampled_from(",;\t|"),
)
def test_any_names_survive_any_separator(tmp_path, names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("path", "city"), *((n, n) for n in names)])
    rows = read(tmp_path, text.getvalue())
    assert [row.cells for row in rows] == [{"path": name, "city": name} for name in names]


@given(st.binary(max_size=60), st.sampled_from(["t.csv", "t.jsonl", "t.parquet"]))
def test_garbage_gives_rows_or_a_message(tmp_path, tail, name):
    try:
        assert all(row.cells or row.problem for row in read(tmp_path, b"path,city\n" + tail, name))
    except UserError as error:
        assert name in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "t.csv", "no column named path"),
        ("path,city,City\na,b,c\n", "t.csv", "two columns named city"),
        ('path,city\na,"Paris\nb,Rome\nc,Oslo\n', "t.csv", "line 2: a quote is opened"),
        pytest.param("path\n" + "a" * MAX_LINE, "t.csv", "line 2: over", id="long line"),
        ('[{"path": "a"}]', "t.json", "one object on each line"),
        ("PK", "t.xlsx", "save it as CSV"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, name, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content, name)


def test_a_row_with_too_many_cells_is_not_guessed_at(tmp_path):
    (row,) = read(tmp_path, "path,city\na.jpg,Paris,France\n")
    assert row == (2, {}, "3 cells under 2 column names")
