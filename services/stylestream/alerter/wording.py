"""What an alert says."""

from stylestream.alerts import Alert
from stylestream.windows import Period


def message_of(alert: Alert) -> str:
    start = alert.window_start
    when = f"{start:%B %Y}" if alert.period is Period.MONTH else f"the {alert.period} from {start}"
    what = {"codeword": "", "family": "the family ", "style": "the style "}[
        alert.level
    ] + alert.name
    now = f"{percent(alert.share)} ({percent(alert.share_low)} to {percent(alert.share_high)})"
    if alert.kind == "novel":
        news = f"a style that the codebook had never seen, {what}, is at {now} of outfits"
    else:
        verb = "rose" if alert.kind == "rising" else "fell"
        news = f"{what} {verb} from an expected {percent(alert.expected_share)} of outfits to {now}"
    count = alert.photographers
    who = f", seen by {count} photographer{'s' * (count > 1)}" if count else ""
    caveat = "" if alert.season_known else " With under a year of history, this may be its season."
    return f"{alert.city}, {when}: {news}{who}.{caveat}"


def percent(share: float) -> str:
    return (
        f"{share:.0%}"
        if share >= 0.1 or not share
        else f"{share:.1%}"
        if share >= 0.01
        else f"{share:.2%}"
    )
