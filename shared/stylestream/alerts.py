"""An alert, as the store keeps it. Fading styles and one-day events are kept in the same form."""

import hashlib
from datetime import date
from typing import Literal

from msgspec import Struct

from stylestream.windows import Period, Window

Kind = Literal["rising", "novel", "fading", "event"]
# What a new codebook finds in the past is inherited: it is neither listed nor sent.
State = Literal["firing", "resolved", "retracted", "inherited"]


class Alert(Struct, kw_only=True):
    id: str = ""
    city: str
    period: Period
    window_start: date
    kind: Kind
    state: State = "firing"
    level: str  # codeword, family or style
    subject: int
    name: str
    codebook: int
    codeword: int  # of a family or a style, the one that moved most
    family: int | None
    expected_share: float
    share: float
    share_low: float
    share_high: float
    probability: float | None = None
    season_known: bool = True
    message: str = ""
    photographers: int = 0
    examples: list[str] = []
    raised_at: int = 0  # Unix seconds

    def __post_init__(self) -> None:
        key = self.codebook, self.city, self.period.value, str(self.window_start), self.kind
        named = repr((*key, self.level, self.subject)).encode()
        self.id = hashlib.sha256(named).hexdigest()[:16]

    @property
    def window(self) -> Window:
        return Window(self.period, self.window_start)
