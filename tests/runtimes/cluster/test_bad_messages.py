import pytest

from stylestream.errors import OutageError, Reason, UserError
from stylestream.runtimes.cluster.bad_messages import RECENT, Triage


def inverses(numbers):
    return [1 / number for number in numbers]


def test_one_bad_item_spoils_only_itself():
    first, bad, last = Triage(5).batch(inverses, [1, 0, 2])
    assert (first, bad.reason, last) == (1, Reason.INTERNAL_ERROR, 0.5)


def test_an_outage_is_never_a_reject():
    def down(_):
        raise OutageError("down")

    with pytest.raises(OutageError):
        Triage(5).batch(down, [1, 2])


def test_rare_errors_pass_and_a_flood_halts():
    triage = Triage(2)
    for _ in range(10):
        triage.count(RECENT)
        assert triage.batch(inverses, [0])[0].reason == Reason.INTERNAL_ERROR
    with pytest.raises(UserError, match="halted"):
        triage.batch(inverses, [0, 0, 0])
