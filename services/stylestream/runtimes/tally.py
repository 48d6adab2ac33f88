"""How the photos of one command ended."""

from collections import Counter
from dataclasses import dataclass, field

from stylestream.errors import Reason


@dataclass
class Tally:
    offered: int = 0
    stored: int = 0
    rejects: Counter[Reason] = field(default_factory=Counter)

    @property
    def duplicates(self) -> int:
        return self.offered - self.stored - self.rejects.total()
