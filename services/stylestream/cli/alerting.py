"""`alerts`, and the review with which `run` and `import` end."""

import io
import logging
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from stylestream.alerts import Alert
from stylestream.cli.listings import stored_city
from stylestream.cli.output import print_query, printable
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.alert_rows import alert_by_id
from stylestream.store.database import Database, statement
from stylestream.store.origin import Origin, stored_origin
from stylestream.store.schema import open_store
from stylestream.windows import Period, Window

_TABLE = "id, city, window_start, kind, state, level, codeword, name, expected_share, share"
_SHOWN = 5

log = logging.getLogger(__name__)


def list_alerts(
    settings: Settings, city: str | None, period: Period | None, kind: str | None, form: str
) -> None:
    query = statement("alerts")
    if form == "table":
        query = f"SELECT {_TABLE}, photographers FROM (\n{query})"
    with open_store(settings) as database:
        city = stored_city(database, city)
        asked = {"city": city, "period": period.value if period else "", "kind": kind or ""}
        print_query(database, query, form, **asked)
        _tell_of_thin_cities(database, city)


def _tell_of_thin_cities(database: Database, only: str) -> None:
    thin = database.rows(
        "SELECT city, reason FROM verdicts WHERE reason != '' AND has(['', city], {city:String}) "
        "ORDER BY city",
        city=only,
    )
    for city, reason in thin[:_SHOWN]:
        log.info("Too little data to judge %s: %s.", printable(city), reason)
    if len(thin) > _SHOWN:
        log.info("So it is for %d more cities: the view `verdicts` lists them.", len(thin) - _SHOWN)


def review(database: Database, origin: Origin, settings: Settings) -> None:
    from stylestream.runtimes.review import Review

    reviewing, now = Review(database, origin, settings), datetime.now(UTC)
    raised = sorted(
        reviewing.judge(now), key=lambda one: (one.window_start, one.level == "codeword")
    )
    print(f"New alerts: {len(raised)}." + (" `stylestream alerts` lists them." if raised else ""))
    for alert in raised[: -_SHOWN - 1 : -1]:
        print(f"  {printable(alert.message)}")
    if waiting := reviewing.deliver(now, impatient=True):
        log.warning("%d notifications wait: `stylestream alerts check` tries again.", waiting)


def check(settings: Settings) -> None:
    from stylestream.aggregator.rollup import catch_up

    with open_store(settings) as database:
        if origin := stored_origin(database):
            catch_up(database)
            review(database, origin, settings)


def show(settings: Settings, alert_id: str, save: Path | None) -> None:
    with open_store(settings) as database:
        alert = alert_by_id(database, alert_id)
        print(f"{printable(alert.message)}\nState: {alert.state}\nExamples:", *alert.examples)
        if save:
            _save_examples(database, alert, save)


def _save_examples(database: Database, alert: Alert, path: Path) -> None:
    from PIL import Image

    wanted = [(photo, int(person)) for photo, person in (one.split("/") for one in alert.examples)]
    found = database.blobs(statement("thumbnails"), wanted=wanted)
    if not (images := [Image.open(io.BytesIO(jpeg), formats=["JPEG"]) for _, jpeg in found]):
        raise UserError("this alert's sightings have no thumbnails")
    sheet = Image.new("RGB", (sum(one.width for one in images), max(one.height for one in images)))
    for at, image in enumerate(images):
        sheet.paste(image, (sum(one.width for one in images[:at]), 0))
    sheet.save(path, "PNG" if path.suffix.lower() == ".png" else "JPEG")


def silence(settings: Settings, alert_id: str, days: int) -> None:
    from stylestream.alerter import silences

    with open_store(settings) as database:
        alert, now = alert_by_id(database, alert_id), datetime.now(UTC)
        silences.silence(database, alert, now, until := now + timedelta(days))
    state = f"silenced until {until:%Y-%m-%d}" if days else "no longer silenced"
    print(printable(f"{alert.name} in {alert.city} is {state}."))


def test(settings: Settings) -> None:
    from stylestream.alerter import channels
    from stylestream.alerter.payloads import payload_of

    if not (receivers := settings.all_receivers()):
        raise UserError("no receiver is set: set STYLESTREAM_ALERT_URL, or list `receivers`")
    now, failed = datetime.now(UTC), []
    payload = msgspec.json.encode(payload_of(f"test-{now:%Y%m%d%H%M%S}", [_sample(now)], now))
    for receiver in receivers:
        try:
            channels.send(settings, receiver, payload)
            print(f"Sent a sample to {channels.label_of(receiver)}.")
        except UserError as error:
            failed.append(f"{channels.label_of(receiver)}: {error}")
    if failed:
        raise UserError(f"not sent to {'; '.join(failed)}")


def _sample(now: datetime) -> Alert:
    return Alert(
        city="Nowhere",
        period=Period.MONTH,
        window_start=Window.holding(now.date(), Period.MONTH).start,
        kind="rising",
        level="codeword",
        subject=0,
        name="a test",
        codebook=0,
        codeword=0,
        family=None,
        expected_share=0,
        share=0,
        share_low=0,
        share_high=0,
        message="This is a test of StyleStream's alerts. Nothing has risen.",
        raised_at=int(now.timestamp()),
    )
