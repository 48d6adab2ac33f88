from pathlib import Path

import pytest

from stylestream.errors import UserError
from stylestream.settings import load_settings


def test_a_flag_beats_a_variable_which_beats_the_file(monkeypatch):
    Path("stylestream.toml").write_text('data = "from-file"\n')
    assert load_settings(data=None).data == Path("from-file")
    monkeypatch.setenv("STYLESTREAM_DATA", "from-variable")
    assert load_settings().data == Path("from-variable")
    assert load_settings(data="from-flag").data == Path("from-flag")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("dta = 'x'", "dta: no such setting"), ("threads = 0", "threads"), ("data = ", "not TOML")],
)
def test_a_slip_in_the_file_is_named(content, cause):
    Path("stylestream.toml").write_text(content)
    with pytest.raises(UserError, match=cause):
        load_settings()
