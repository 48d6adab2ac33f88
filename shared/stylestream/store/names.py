"""Names in the store, as people write them."""

from collections.abc import Sequence

from stylestream.errors import UnknownError
from stylestream.places.geonames import plain

_SHOWN = 20


def matching_name(written: str, known: Sequence[str]) -> str | None:
    """Letter case, accents and punctuation count only where they tell two names apart."""
    if written in known:
        return written
    return next((name for name in known if plain(name) and plain(name) == plain(written)), None)


def known_name(kind: str, written: str, known: Sequence[str]) -> str:
    if (name := matching_name(written, known)) is None:
        others = ", ".join(sorted(known)[:_SHOWN]) + ", ..." * (len(known) > _SHOWN)
        raise UnknownError(f"the store has no {kind} {written!r}. It has: {others or 'none yet'}")
    return name
