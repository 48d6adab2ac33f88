import json
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from stylestream.aggregator.rollup import catch_up
from stylestream.cli.importing import import_table
from stylestream.errors import UserError
from stylestream.store.origin import settle_origin
from tests.commands import records, stylestream
from tests.streams import Stream

HEADER = "photo_id,city,taken_at,photographer,codeword\n"
ROWS = """\
1,Paris,2024-03-01T10:00,ann,5
2,paris,2024-03-01T10:00,bo,5
1,Paris,2024-03-01T10:00,ann,5
"""
MONTHLY = (
    "SELECT codebook, city, toMonth(window_start), codeword, sightings, photographers, share "
    "FROM histograms WHERE period = 'month' ORDER BY ALL"
)


@pytest.fixture
def take(store_settings, database):
    def take(text, name="a.csv", codebook="", source=None):
        Path(name).write_text(text)
        import_table(store_settings, Path(name), codebook, source)
        return list(database.rows(MONTHLY))

    return take


def test_a_photos_rows_stay_sightings_and_a_renamed_file_counts_once(take, database):
    assert take(HEADER + ROWS) == take(HEADER + ROWS, "b.csv") == [(2, "Paris", 3, 5, 3, 2, 1)]
    assert database.rows("SELECT person, family, street, descriptor FROM sightings ORDER BY 1") == [
        (person, None, None, []) for person in (0, 0, 1)
    ]


@pytest.mark.parametrize("nothing", ["[]", str([0.0] * 256)], ids=["empty", "zeros"])
def test_an_exported_row_without_a_descriptor_keeps_its_codeword(take, nothing):
    text = f'photo_id,city,taken_at,codeword,descriptor\n1,Paris,2024-03-01,5,"{nothing}"\n'
    assert [row[:5] for row in take(text)] == [(2, "Paris", 3, 5, 1)]


def test_a_photo_can_be_found_by_its_own_id(take, database):
    take(HEADER + ROWS)
    assert database.rows("SELECT people FROM photos WHERE source LIKE '%a.csv#1'") == [(2,)]


def test_two_sources_ids_do_not_collide_and_a_named_source_corrects_itself(take):
    take(HEADER + ROWS)
    assert len(take(HEADER + "1,Tokyo,2024-03-01,cy,6\n")) == 2
    take(HEADER + "1,Seoul,2024-01-01,cy,6\n", source="feed")
    moved = take(HEADER + "1,London,2024-02-01,cy,6\n", source="feed")
    assert [row[1] for row in moved] == ["London", "Paris", "Tokyo"]


def test_foreign_codewords_never_mix_with_ours_or_each_other(take, database):
    Stream(database, settle_origin(database, None)).add(3, [5, 6])
    catch_up(database)
    take(HEADER + ROWS)
    shares = [(row[0], row[3], row[-1]) for row in take(HEADER + ROWS, codebook="other")]
    assert shares == [(1, 5, 0.5), (1, 6, 0.5), (2, 5, 1), (3, 5, 1)]
    assert database.rows(
        "SELECT count() FROM sightings JOIN codewords USING (codebook, codeword)"
    ) == [(8,)]


def test_bad_rows_are_rejects_and_a_hopeless_file_is_refused(take, database):
    take(HEADER + ROWS + "3,Xyzzy,2024-03-01,a,5\n4,Paris,,a,5\n5,Paris,2024-03-01,a,-1\n")
    reasons = database.rows("SELECT reason FROM rejects ORDER BY source")
    assert reasons == [("no_city",), ("no_date",), ("bad_row",)]
    with pytest.raises(UserError, match="no photo_id"):
        take("city,codeword\nParis,1\n")


def test_a_spreadsheets_numbers_are_read(take):
    rows = take(
        "Photo ID;City;Date;Codeword\n1;Paris;25.03.2024;1.500\n2;Paris;25.03.2024;1500.0\n"
    )
    assert [row[3:5] for row in rows] == [(1500, 2)]


def test_descriptors_get_our_codewords_from_parquet(stream):
    stream.add(3, [11, 12])
    rows = records("sql", "SELECT * EXCEPT (codeword, styles) FROM sightings")
    rows = [row | {"city": "Tokyo", "person": 4} for row in rows + rows]
    parquet.write_table(pyarrow.Table.from_pylist(rows), "rows.parquet")
    assert "4 sightings imported" in stylestream("import", "rows.parquet")
    query = "SELECT codebook, codeword, family, sporty, descriptor FROM sightings WHERE city = '{}'"
    tokyo, paris = (
        sorted(map(json.dumps, records("sql", query.format(one)))) for one in ("Tokyo", "Paris")
    )
    assert tokyo == paris
