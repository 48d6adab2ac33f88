"""Requests to forget. Each becomes rules, which hold until it is undone."""

import time
from typing import Literal, NamedTuple

from stylestream.aggregator.rows import photographer_hash
from stylestream.errors import UserError
from stylestream.store.database import Database, statement


class Forgettable(NamedTuple):
    kind: Literal["photo", "photographer", "source"]
    key: str

    @property
    def cause(self) -> str:
        return f"{self.kind}:{self.key}"


def photographer_named(database: Database, name: str, salt: bytes) -> Forgettable:
    """As a feed names them or, if nobody is so named, as a credit does."""
    own = photographer_hash(name.strip(), salt)
    query = "SELECT DISTINCT photographer FROM photo_rows WHERE photographer != 0 AND "
    query += "(photographer = {own:UInt64} OR lowerUTF8(credit) = lowerUTF8({name:String}))"
    found = [one for (one,) in database.rows(query, own=own, name=name.strip())]
    if own not in found and len(found) > 1:
        raise UserError(f"{len(found)} photographers have that credit: give the id from their feed")
    return Forgettable("photographer", str(found[0] if len(found) == 1 else own))


def photos_of(database: Database, what: Forgettable) -> int:
    return int(database.rows(statement("forgettable"), **what._asdict())[0][0])


def add_rules(database: Database, what: Forgettable) -> None:
    """The photos' own ids are kept too, unless it is only their source that is unwanted."""
    version = time.time_ns()
    if what.kind != "source":
        database.run(statement("forget_ids"), cause=what.cause, version=version, **what._asdict())
    database.insert("forgotten_rows", [(*what, what.cause, True, time.time_ns())])


def lift_rules(database: Database, what: Forgettable) -> bool:
    rules = "FROM forgotten_rows FINAL WHERE holds AND cause = {cause:String}"
    held = bool(database.rows(f"SELECT 1 {rules} LIMIT 1", cause=what.cause))
    lifted = f"INSERT INTO forgotten_rows SELECT kind, key, cause, false, {time.time_ns()} {rules}"
    database.run(lifted, cause=what.cause)
    return held
