"""Makes one filing of all that was said of a photo. The order of arrival does not matter."""

from collections.abc import Sequence

from stylestream.aggregator.rows import ATTRIBUTION, Filing, hash_of_facts


def said_at(filing: Filing) -> tuple[int, ...]:
    """When the photo was last offered, and then when each part of its attribution was."""
    return filing.said_at or (filing.version,) * (1 + len(ATTRIBUTION))


def latest(filings: Sequence[Filing]) -> Filing:
    return max(filings, key=lambda filing: said_at(filing)[0])


def merged(
    stored: Sequence[Filing], offered: Sequence[Filing] = (), inherited: Sequence[Filing] = ()
) -> Filing:
    """The latest holds, but for the blanks in its attribution, which earlier ones fill.

    Its version is above the stored ones, even if it was an older offer that added something.
    """
    last = latest([*stored, *offered])
    details, times = list(last.details), [said_at(last)[0]]
    for part, column in enumerate(ATTRIBUTION, 1):
        said = [
            (said_at(one)[part], one.details[column]) for one in (*stored, *offered, *inherited)
        ]
        at, details[column] = max((one for one in said if one[1]), default=said[0])
        times.append(at if details[column] else times[0])
    version = max([times[0], *(one.version + 1 for one in stored)])
    differing = () if set(times) == {version} else tuple(times)
    return Filing(version, last.shelf, hash_of_facts(last.shelf, details), details, differing)
