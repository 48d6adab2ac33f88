"""How a command's photos ended."""

from stylestream.errors import Reason
from stylestream.runtimes.tally import Tally

_CURES = {
    Reason.NO_PLACE: "list these in a manifest with latitude and longitude, or city",
    Reason.NO_DATE: "list these in a manifest with taken_at",
}


def print_tally(tally: Tally, seconds: float, stored: str, duplicates: str) -> None:
    print(
        f"{tally.offered} photos in {seconds:.1f} s: {tally.stored} {stored}, "
        f"{tally.duplicates} {duplicates}, {tally.rejects.total()} rejects"
    )
    print_rejects(tally)


def print_rejects(tally: Tally) -> None:
    for reason, count in tally.rejects.most_common():
        print(f"  {count} {reason}" + (f": {_CURES[reason]}" if reason in _CURES else ""))
    if tally.rejects:
        print("  `stylestream rejects` lists them.")
