"""The styles that moved most, as a run tells them when it ends."""

from typing import Any

import msgspec

from stylestream.cli.output import printable
from stylestream.store.database import Database, statement
from stylestream.windows import Period

_ENOUGH_SIGHTINGS = 30
_SHOWN = 3


def print_movers(database: Database) -> None:
    """By the shortest period whose windows hold enough, or else by the longest that has an FTD."""
    movers: list[dict[str, Any]] = []
    for period in (Period.MONTH, Period.QUARTER, Period.YEAR):
        asked = {"city": "", "period": period.value, "start": None, "top": _SHOWN}
        rows = list(map(msgspec.json.decode, database.json_lines(statement("trends"), **asked)))
        solid = [row for row in rows if _smaller_window(row) >= _ENOUGH_SIGHTINGS]
        movers = solid or rows or movers
        if solid:
            break
    if not movers:
        print("No trends yet: they take a city with sightings in two windows running.")
        return
    for title, kind in (("Rising", "appearing"), ("Falling", "disappearing")):
        print(f"{title}, {movers[0]['period']} on {movers[0]['period']}:")
        of_kind = (row for row in movers if row["kind"] == kind)
        for row in sorted(of_kind, key=lambda row: -abs(row["delta"]))[:_SHOWN]:
            change = f"{row['previous_share']:.0%} to {row['share']:.0%}"
            where = f"{row['city']}, from {row['window_start']}"
            print(printable(f"  {where}: {row['name']} (codeword {row['codeword']}), {change}"))
    if max(map(_smaller_window, movers)) < _ENOUGH_SIGHTINGS:
        print(f"These windows hold under {_ENOUGH_SIGHTINGS} sightings, so this is mostly chance.")


def _smaller_window(row: dict[str, Any]) -> int:
    return int(min(row["window_sightings"], row["previous_window_sightings"]))
