import pytest

from stylestream.seasons import season_named


@pytest.mark.parametrize(
    ("text", "season"),
    [
        ("", None),
        ("2020", None),
        ("Fall", None),
        *((one, "2020 FW") for one in ("2020 FW", "FW20", "Fall 2020", "A/W 2020-21", "fw_2020")),
        ("Spring 1998 Ready-to-Wear", "1998 SS"),
        ("SS98", "1998 SS"),
        ("Pre-Fall 2019", "2019 Pre-Fall"),
        ("Cruise 2021", "2021 Resort"),
    ],
)
def test_a_season_has_one_spelling(text, season):
    assert season_named(text) == season
