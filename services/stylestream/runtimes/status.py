"""What the store holds, and how far the workers are behind."""

import socket
from contextlib import closing
from typing import Any

import msgspec

from stylestream.runtimes.cluster.ledger import LEDGER_FILE
from stylestream.settings import Settings
from stylestream.store.database import Database, statement


def stored_figures(database: Database) -> dict[str, Any]:
    (figures,) = map(msgspec.json.decode, database.json_lines(statement("status")))
    return dict(figures)


def has_kafka(settings: Settings) -> bool:
    return bool(settings.kafka) or ((settings.data / LEDGER_FILE).exists() and _local_stack_is_up())


def _local_stack_is_up() -> bool:
    from stylestream.kafka.broker import LOCAL_KAFKA

    host, port = LOCAL_KAFKA.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def lags(settings: Settings) -> dict[str, int]:
    from stylestream.kafka.broker import Broker
    from stylestream.kafka.lag import positions

    with closing(Broker(settings)) as broker:
        vision, store = positions(broker, "vision"), positions(broker, "store")
    return {
        "vision_lag": sum(one.lag for one in vision),
        "store_lag": sum(one.lag for one in store),
        "expired_unread": sum(one.expired for one in vision + store),
    }
