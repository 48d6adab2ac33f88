"""What a source is, and what it may ask of the feed that reads it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from stylestream.errors import UserError
from stylestream.events import Photo, Reject
from stylestream.ingest.downloads import Downloads
from stylestream.ingest.offers import Offer
from stylestream.places.atlas import Atlas
from stylestream.settings import Settings

Offered = Offer | Photo | Reject  # a pushed photo was admitted at the door
Item = TypeVar("Item", bound=Offer | Reject)


class Marks:
    """A source's place in its stream. These remember nothing: they serve a first look."""

    following = False

    def is_due(self, source: str, version: object, local: bool = False) -> bool:
        """False if this version was taken before. What is `local` is cheap to look at again."""
        return True

    def taken(self, item: Item, version: object) -> Item:
        """Each offer passes through here on its way out."""
        return item

    def if_due(self, item: Item, version: object, local: bool = False) -> Iterator[Item]:
        if self.is_due(item.source, version, local):
            yield self.taken(item, version)

    def cursor(self, name: str) -> bytes | None:
        return None

    def move_cursor(self, name: str, value: bytes) -> None:
        """It moves once all that was taken before it is durable."""

    def wait(self, seconds: float = 0) -> None:
        """Raises StoppedError if the command is asked to end."""


@dataclass(frozen=True)
class Context:
    settings: Settings
    atlas: Atlas
    downloads: Downloads
    cities: tuple[str, ...] = ()  # from --city
    since: date | None = None


class Source(ABC):
    name: str
    pause_seconds = 1.0  # between passes, when it is followed
    names_places = False  # if not, --city is for its photos that have none
    is_part = False  # it may hold no photo, if another part does

    @abstractmethod
    def offers(self, marks: Marks) -> Iterator[Offered]:
        """One pass."""

    def outline(self) -> Iterator[object] | None:
        """An item for each photo, where that is quick: to count them, and to find slips early."""
        return None

    def goes_on(self, following: bool) -> bool:
        """After a pass."""
        return following

    def nothing_found(self) -> UserError:
        return UserError(f"there are no photos in {self.name}")
