"""The alerts, the cities and one style, each with what a card of it shows."""

from datetime import UTC, datetime

from pandas import DataFrame

from stylestream.alerter.silences import unsilenced
from stylestream.analysis.answers import THIN_SIGHTINGS, TooLittleError, answer, share_columns
from stylestream.analysis.counts import Streets
from stylestream.analysis.histories import chosen_style, counts_of
from stylestream.analysis.outfits import typical_outfits
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.errors import UserError
from stylestream.store.alert_rows import read_alerts
from stylestream.store.database import statement
from stylestream.windows import Period

_ALERTS, _MOST_ALERTS, _OUTFITS = 12, 500, 16


def alerts(store: Store, asked: Question) -> DataFrame:
    streets = Streets(store, asked)
    style = chosen_style(streets)
    about = {"level": style.level if style else "", "label": style.name if style else ""}
    subject = (
        {"book": streets.book, "subject": style.id}
        if style and style.level != "label"
        else {"book": 0, "subject": 0}
    )
    subject |= {"only": streets.book if asked.codebook and not style else 0}
    about["period"] = asked.period.value if asked.period else ""
    dates = {"cities": streets.named_cities, "first": asked.first, "end": asked.end}
    frame = store.frame(
        "alerts", top=min(asked.top or _ALERTS, _MOST_ALERTS), **about, **subject, **dates
    )
    total, sparklines = frame.pop("total").max(), _sparklines(store, frame)
    stored = read_alerts(store.database, "id IN {ids:Array(String)}", ids=frame["id"].tolist())
    heard = [one.id for one in unsilenced(store.database, stored, datetime.now(UTC))]
    frame = frame.assign(silenced=~frame["id"].isin(heard), acknowledged=frame["acknowledged"] > 0)
    note = f"These are the first {len(frame)} of {total}." if total > len(frame) else ""
    if frame.empty:
        note = "No style has risen beyond chance. Alerts take a city with three months of photos."
    title = f"Alerts{f' on {style.name}' if style else ''}{streets.where}{asked.when}"
    return answer(
        frame.drop(columns=["subject", "codeword", "family"]),
        title,
        note,
        sparklines=sparklines,
        more=_MOST_ALERTS > len(frame) < total,
    )


def _sparklines(store: Store, frame: DataFrame) -> dict[str, list[tuple[object, float]]]:
    if frame.empty:
        return {}
    families = frame["subject"][frame["level"] == "family"].tolist()
    query = (
        "SELECT family, groupArray(codeword) FROM codeword_rows FINAL WHERE "
        "family IN {families:Array(UInt32)} GROUP BY 1"
    )
    kin = dict(store.database.rows(query, families=families)) if families else {}
    wanted = [
        (
            *(one.id, one.city, one.period, one.codebook),
            kin.get(one.subject, []) if one.level == "family" else [one.codeword],
            one.subject + 1 if one.level == "style" else 0,
            one.window_start,
        )
        for one in frame.itertuples()
    ]
    return dict(store.database.rows(statement("analysis/sparklines"), wanted=wanted))


def places(store: Store, asked: Question) -> DataFrame:
    if (frame := store.frame("places")).empty:
        raise TooLittleError(
            "the store has no street photos yet: `stylestream run FOLDER` adds some"
        )
    return answer(frame, "Cities")


def style(store: Store, asked: Question) -> DataFrame:
    """Its share in each city, with outfits from there."""
    streets = Streets(store, asked)
    if not (chosen := chosen_style(streets)):
        raise UserError("name a style: `stylestream analyze common` lists them")
    window, note = asked.chosen_window, ""
    if chosen.level != "label":
        counts = streets.by_city(chosen.level, only=chosen)
    else:
        counts = counts_of(streets, chosen, window.period if window else Period.MONTH)
        note = "A label is counted in whole months." * bool(asked.since or asked.until)
    rows = counts.rows.assign(sightings=counts.sightings[:, 0], voices=counts.voices[:, 0])
    sums = rows.groupby("city")[["sightings", "total", "voices"]].sum()
    frame = DataFrame(share_columns(sums["sightings"], sums["total"], sums["voices"]), sums.index)
    frame = frame.assign(
        sightings=sums["sightings"].round().astype(int), thin=sums["total"] < THIN_SIGHTINGS
    )
    frame = (
        frame.reset_index()
        .assign(style=chosen.key, name=chosen.name)
        .sort_values("share", ascending=False)
    )
    (outfits,) = typical_outfits(
        streets, [chosen], streets.named_cities, asked.first, asked.end, _OUTFITS
    )
    title = f"Where {chosen.name} is worn{asked.when}"
    return answer(frame, title, note, outfits=outfits, codebook=streets.book)
