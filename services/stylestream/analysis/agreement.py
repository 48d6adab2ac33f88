"""The model against people's ratings of the same runway outfits."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np
from pandas import DataFrame
from scipy import stats

from stylestream.analysis.answers import TooLittleError, answer
from stylestream.analysis.brand_map import positions
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.analysis.wardrobes import Wardrobes
from stylestream.errors import UnusableError, UserError
from stylestream.ingest.admit import content_id
from stylestream.ingest.rows import COLUMNS
from stylestream.store.names import matching_name
from stylestream.tables import Table, file_beside, number
from stylestream.vision.heads import STYLES

_COLUMNS = {"photo_id": (), "path": COLUMNS["path"], "brand": (), **dict.fromkeys(STYLES, ())}
_COLUMNS |= {
    "street": ("casual",),
    "sexy": ("glamorous",),
    "style": (),
    "rating": ("score", "value"),
}
_ENOUGH_BRANDS = 8
_MOST_OUTFITS = 1_000_000


def t_test(
    mean: float, deviation: float, other_mean: float, other_deviation: float, count: int
) -> tuple[float, float]:
    """Welch's t and its p-value, for two groups of one size."""
    with np.errstate(all="ignore"):
        test = stats.ttest_ind_from_stats(
            mean, deviation, count, other_mean, other_deviation, count, equal_var=False
        )
    return float(test.statistic), float(test.pvalue)


def experts(store: Store, asked: Question) -> DataFrame:
    """As in the paper, each brand's mean is one case."""
    if not asked.ratings:
        raise UserError("give a table of ratings: a photo or a brand, and each style from 1 to 5")
    outfits = Wardrobes(store, asked).frame("rated", top=_MOST_OUTFITS)
    outfits[list(STYLES)] = outfits.pop("five").tolist()
    outfits["brand"] = outfits.groupby(outfits["brand"].str.casefold())["brand"].transform("min")
    ratings = DataFrame(
        _ratings(asked.ratings, outfits), columns=["brand", "photo_id", "style", "rating"]
    )
    known = ratings.dropna(subset="brand")
    by_photo = known.pivot_table("rating", ["brand", "photo_id"], "style").reindex(
        columns=list(STYLES)
    )
    people = by_photo.groupby("brand").mean().dropna()
    if len(people) < 3:
        raise TooLittleError(
            f"this takes ratings of all five styles for three stored brands, and {asked.ratings} "
            f"has them for {len(people)}"
        )
    whole_brands = known["brand"][known["photo_id"] == ""]
    rated = outfits[
        outfits["photo_id"].isin(known["photo_id"]) | outfits["brand"].isin(whole_brands)
    ]
    model = rated.groupby("brand")[list(STYLES)].mean().loc[people.index]

    frame = DataFrame(_compared(style, model, people) for style in STYLES)
    frame["thin"] = len(people) < _ENOUGH_BRANDS
    maps, notes = [], []
    for who, means, cases in (("the model", model, rated), ("the experts", people, by_photo)):
        variances = cases.groupby("brand")[list(STYLES)].sem().loc[people.index].fillna(0) ** 2
        points, fit = positions(means, variances)
        maps += points.reset_index().assign(who=who).to_dict("records")
        notes.append(
            f"The map of {who}: stress {fit['stress']:.3f}, congruence {fit['congruence']:.3f}."
        )
    skipped = f"{len(ratings) - len(known)} ratings are of nothing that is stored and selected."
    scales = (
        "Ratings are scaled from 1 to 5 down to 0 to 1. Unlike the model's, they "
        "need not sum to one, so a t-test also shows that."
    )
    return answer(
        frame,
        "The model against the experts",
        scales,
        *notes,
        skipped * (len(known) < len(ratings)),
        maps=maps,
    )


def _compared(style: str, model: DataFrame, people: DataFrame) -> dict[str, object]:
    ours, theirs = model[style], people[style]
    varies = min(np.ptp(ours), np.ptp(theirs)) > 1e-9
    r, r_p = stats.pearsonr(ours, theirs) if varies else (np.nan, np.nan)
    t, t_p = t_test(ours.mean(), ours.std(), theirs.mean(), theirs.std(), len(ours))
    moments = {
        "model_mean": ours.mean(),
        "model_sd": ours.std(),
        "experts_mean": theirs.mean(),
        "experts_sd": theirs.std(),
    }
    return {"style": style, "brands": len(ours), **moments, "r": r, "r_p": r_p, "t": t, "t_p": t_p}


def _ratings(path: Path, outfits: DataFrame) -> Iterator[tuple[str | None, str, str, float]]:
    """The stored brand, the photo if one is named, the style, and the rating from 0 to 1."""
    brand_of = dict(zip(outfits["photo_id"], outfits["brand"], strict=True))
    photos = outfits.drop_duplicates("photo_id")
    names = photos.assign(name=photos["source"].str.replace(".*[/#]", "", regex=True))
    by_name = names.drop_duplicates("name", keep=False).set_index("name")["photo_id"].to_dict()
    brands, ids = list(set(brand_of.values())), dict[str, str]()
    for line, cells, problem in Table(path, _COLUMNS, needs_one_of=[*STYLES, "rating"]):
        if problem or cells.keys().isdisjoint(("photo_id", "path", "brand")):
            raise UserError(f"{path}, line {line}: {problem or 'needs a path, photo_id or brand'}")
        written = cells.get("photo_id") or cells.get("path", "")
        if written not in ids:
            ids[written] = _photo_id(path, written, brand_of, by_name) if written else ""
        brand = brand_of.get(ids[written]) if written else matching_name(cells["brand"], brands)
        given = {one: cells[one] for one in STYLES if one in cells}
        if "rating" in cells:
            given = {_style(cells.get("style", ""), f"{path}, line {line}"): cells["rating"]}
        for style, text in given.items():
            yield brand, ids[written], style, _scaled(text, f"{path}, line {line}")


def _photo_id(table: Path, written: str, stored: dict[str, str], by_name: dict[str, str]) -> str:
    """By its id, its file's content, or else its file's name if no other has that."""
    if written.lower() in stored:
        return written.lower()
    with suppress(UnusableError):
        return content_id(file_beside(table, written))
    return by_name.get(PurePosixPath(written.replace("\\", "/")).name, written)


def _style(written: str, where: str) -> str:
    for style in STYLES:
        if written.lower() in (style, *_COLUMNS[style]):
            return style
    raise UserError(f"{where}: {written!r} is none of {', '.join(STYLES)}")


def _scaled(text: str, where: str) -> float:
    with suppress(ValueError):
        if 1 <= (rating := number(text)) <= 5:
            return (rating - 1) / 4
    raise UserError(f"{where}: {text!r} is no rating from 1 to 5")
