"""How a command's photos ended."""

from stylestream.runtimes.tally import CURES, Tally


def print_tally(tally: Tally, stored: str, duplicates: str) -> None:
    print(
        f"{tally.offered} photos in {tally.seconds:.1f} s: {tally.stored} {stored}, "
        f"{tally.duplicates} {duplicates}, {tally.rejects.total()} rejects"
    )
    print_rejects(tally)
    if tally.rejects:
        print("  `stylestream rejects --retry` tries them again.")


def print_rejects(tally: Tally) -> None:
    for reason, count in tally.rejects.most_common():
        print(f"  {count} {reason}" + (f": {CURES[reason]}" if reason in CURES else ""))
    if tally.rejects:
        print("  `stylestream rejects` lists them.")
