"""The options of the analyses, however they are written."""

import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from stylestream.errors import UserError
from stylestream.windows import Period, Window

FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(2200, 1, 1)
_SPAN = re.compile(
    r"(\d{4})(?:[-/ ]?Q([1-4])|-?W(\d\d?)|[-/](\d\d?)(?:[-/](\d\d?))?)?", re.I | re.A
)

_Text = Annotated[str, BeforeValidator(str), Field(max_length=200)]
_Names = Annotated[
    list[_Text],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Field(max_length=40),
]
_small = BeforeValidator(lambda given: str(given).strip().lower())


def span_of(written: str) -> tuple[date, Period | None]:
    """The first day of 2024, 2024-Q1, 2024-03, 2024-W11 or 2024-03-15, and which kind it is."""
    try:
        if not (found := _SPAN.fullmatch(written.strip().removesuffix(" 00:00:00"))):
            raise ValueError
        year, quarter, week, month, day = (int(one) if one else None for one in found.groups())
        start = datetime(year or 0, 3 * quarter - 2 if quarter else 1, 1).date()
        if week is not None:
            start = date.fromisocalendar(start.year, week, 1)
        elif month is not None:
            start = start.replace(month=month, day=1 if day is None else day)
        if not FIRST_DAY <= start < LAST_DAY:
            raise ValueError
    except ValueError:
        raise UserError(f"{written!r} is no date such as 2024, 2024-03 or 2024-03-15") from None
    kinds = {Period.QUARTER: quarter, Period.WEEK: week, Period.MONTH: month, Period.YEAR: year}
    return start, None if day else next(kind for kind, given in kinds.items() if given)


class Question(BaseModel, frozen=True, extra="forbid", arbitrary_types_allowed=True):
    city: _Names = Field([], description="Only these cities")
    brand: _Names = Field([], description="Only these brands")
    since: _Text | None = Field(None, description="From 2024, 2024-03 or 2024-03-15 on")
    until: _Text | None = Field(None, description="Up to the end of this year, month or day")
    window: _Text | None = Field(None, description="Just 2024, 2024-Q1, 2024-03 or 2024-W11")
    period: Annotated[Period, _small] | None = Field(None, description="By the data if unset")
    codebook: _Text | None = Field(None, description="A name or number; the fullest if unset")
    style: _Text | None = Field(None, description="A codeword, family:ID, a name, or a label")
    level: Annotated[Literal["codeword", "family"], _small] | None = None
    top: int | None = Field(None, ge=1, le=20_000, description="Rows of each kind")
    by: Annotated[Literal["brand", "city"], _small] | None = None
    of: Annotated[Literal["brands", "styles", "seasons"], _small] | None = None
    sportive: bool = Field(False, description="Only sportive outfits")
    threshold: float | None = Field(None, ge=-1, le=1, allow_inf_nan=False)
    mix: _Text | None = Field(None, description="Such as street=0.6,sporty=0.4")
    horizon: int | None = Field(None, ge=1, le=53, description="Windows ahead; a year if unset")
    backtest: bool = Field(False, description="Give the errors on the last windows instead")
    photo: Any = None  # a path, or an open file
    outfit: str | None = Field(
        None, pattern=r"^[0-9a-f]{32}/[0-9]{1,4}$", description="A stored one"
    )
    crop: bool = Field(False, description="The photo is one outfit")
    ratings: Path | None = None

    @classmethod
    def of_options(cls, **options: Any) -> Self:
        try:
            return cls(**options)
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"{first['loc'][0]}: {first['msg']}") from None

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.window and (self.since or self.until):
            raise UserError("give a window, or since and until, but not both")
        if self.first >= self.end:
            raise UserError("since is later than until")
        return self

    @property
    def chosen_window(self) -> Window | None:
        """A day stands for its month, unless a period is given."""
        if not self.window:
            return None
        start, period = span_of(self.window)
        return Window.holding(start, period or self.period or Period.MONTH)

    @property
    def first(self) -> date:
        if window := self.chosen_window:
            return window.start
        return span_of(self.since)[0] if self.since else FIRST_DAY

    @property
    def end(self) -> date:
        """The day after the last."""
        if window := self.chosen_window:
            return window.end
        if not self.until:
            return LAST_DAY
        start, period = span_of(self.until)
        return Window(period, start).end if period else start + timedelta(1)

    @property
    def when(self) -> str:
        """For the end of a title."""
        if window := self.chosen_window:
            return f", {window}"
        return "".join(
            f", {word} {day}" for word, day in (("from", self.since), ("to", self.until)) if day
        )
