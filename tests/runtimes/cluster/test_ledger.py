from contextlib import closing

from stylestream.runtimes.cluster.ledger import Ledger
from tests.made_up import facts


def test_only_what_was_confirmed_on_this_topic_is_skipped(tmp_path):
    with closing(Ledger(tmp_path, "topic")) as ledger:
        claims = [ledger.claim(facts(number, at)) for at, number in enumerate([1, 2, 1])]
        assert claims == [True, True, False]
        ledger.confirm(facts(1, 0))
    with closing(Ledger(tmp_path, "topic")) as ledger:
        assert [ledger.claim(facts(number, 10 + number)) for number in (1, 2)] == [False, True]
    with closing(Ledger(tmp_path, "another")) as ledger:
        assert ledger.claim(facts(1, 20))


def test_facts_that_change_and_change_back_are_sent_each_time(tmp_path):
    offers = [facts(1, at, city) for at, city in enumerate(["Paris", "Seoul", "Paris"])]
    with closing(Ledger(tmp_path, "topic")) as ledger:
        assert ledger.claim(offers[0])
        assert ledger.claim(offers[1])
        ledger.confirm(offers[0])
        assert ledger.claim(offers[2])
