"""A notification in the format of Alertmanager's webhook, version 4."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from stylestream.alerts import Alert

_NOT_YET = "0001-01-01T00:00:00Z"


def payload_of(
    notification_id: str, alerts: Sequence[Alert], now: datetime, dashboard: str = ""
) -> dict[str, Any]:
    """It names its example outfits, and carries no picture."""
    entries = [_entry(alert, now, dashboard) for alert in alerts]
    labels = [entry["labels"].items() for entry in entries]
    common = {
        name: value for name, value in labels[0] if all((name, value) in one for one in labels)
    }
    first = max(
        alerts, key=lambda one: (one.level == "codeword", abs(one.share - one.expected_share))
    )
    verb = first.kind if first.state == "firing" else first.state
    more = f" and {len(alerts) - 1} related" if len(alerts) > 1 else ""
    return {
        "version": "4",
        "groupKey": notification_id,
        "truncatedAlerts": 0,
        "status": entries[0]["status"],
        "receiver": "stylestream",
        "groupLabels": {name: common[name] for name in ("city", "window_start")},
        "commonLabels": common,
        "commonAnnotations": {"summary": f"{verb.title()} in {first.city}: {first.name}{more}"},
        "externalURL": dashboard,
        "alerts": entries,
    }


def text_of(payload: dict[str, Any]) -> tuple[str, str]:
    """A title and a body for people."""
    lines = (
        f"{one['annotations']['summary']} ({one['generatorURL'] or one['fingerprint']})"
        for one in payload["alerts"]
    )
    return payload["commonAnnotations"]["summary"], "\n".join(lines)


def _entry(alert: Alert, now: datetime, dashboard: str) -> dict[str, Any]:
    firing = alert.state == "firing"
    labels = ("city", "period", "window_start", "level", "name", "codebook", "codeword")
    figures = ("state", "expected_share", "share", "share_low", "share_high", "photographers")
    undone = "Retracted, since later photos do not bear it out. " * (alert.state == "retracted")
    return {
        "status": "firing" if firing else "resolved",
        "labels": {"alertname": f"Style{alert.kind.title()}"}
        | {name: str(getattr(alert, name)) for name in labels},
        "annotations": {"summary": undone + alert.message, "examples": " ".join(alert.examples)}
        | {name: str(getattr(alert, name)) for name in figures},
        "startsAt": _time(datetime.fromtimestamp(alert.raised_at, UTC)),
        "endsAt": _NOT_YET if firing else _time(now),
        "generatorURL": _page(alert, dashboard),
        "fingerprint": alert.id,
    }


def _page(alert: Alert, dashboard: str) -> str:
    styles = {"codeword": alert.subject, "family": f"family:{alert.subject}", "style": alert.name}
    asked = {"style": styles[alert.level], "codebook": alert.codebook, "city": alert.city}
    return dashboard and f"{dashboard.rstrip('/')}/style?{urlencode(asked)}"


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
