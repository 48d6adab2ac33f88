import pytest

from stylestream import analysis


@pytest.fixture
def planted(worlds):
    with analysis.connect(worlds / "planted") as store:
        yield store


@pytest.fixture
def control(worlds):
    with analysis.connect(worlds / "control") as store:
        yield store
