from datetime import datetime

import pytest

from stylestream.errors import Reason, UserError
from stylestream.ingest.manifests import Manifest


def read(folder, text, order=None):
    (folder / "manifest.csv").write_text(text)
    return list(Manifest(folder / "manifest.csv", order))


@pytest.mark.parametrize(
    "text",
    [
        "path,latitude,longitude,taken_at\nin/a.jpg,-33.86,151.2,2024-03-25T10:30",
        "Trip\nFile;Lat;lng;created_time\nin\\a.jpg;-33,86;151,2;25.03.2024 10:30",
        "path\tlat\tlong\tDate\tTime\nin/a.jpg\t33° 51' 36\" S\t151.2 E\t3/25/2024\t10:30 AM",
    ],
)
def test_a_row_means_the_same_however_it_is_written(tmp_path, text):
    (offer,) = read(tmp_path, text)
    assert offer.place == tmp_path / "in" / "a.jpg"
    assert offer.position == pytest.approx((-33.86, 151.2))
    assert offer.taken_at == datetime(2024, 3, 25, 10, 30)


def test_the_order_of_day_and_month_is_shown_or_given_and_never_guessed(tmp_path):
    unclear = "path,taken_at\na.jpg,03/04/2024\n"
    with pytest.raises(UserError, match=r"line 2.*--date-order"):
        read(tmp_path, unclear)
    assert read(tmp_path, unclear, "mdy")[0].taken_at == datetime(2024, 3, 4)
    assert read(tmp_path, unclear + "b.jpg,13/04/2024")[0].taken_at == datetime(2024, 4, 3)
    with pytest.raises(UserError, match="both orders"):
        read(tmp_path, unclear + "b.jpg,13/04/2024\nc.jpg,04/13/2024")


def test_a_bad_row_is_a_reject_and_the_next_one_goes_on(tmp_path):
    text = (
        "path,lat,lon,brand,season\n,1,2,,\na.jpg,north,2,,\nb.jpg,,,Acme,soon\nc.jpg,,,Acme,FW20"
    )
    *rejects, offer = read(tmp_path, text)
    assert [reject.reason for reject in rejects] == [Reason.BAD_ROW] * 3
    assert (offer.brand, offer.season) == ("Acme", "2020 FW")
