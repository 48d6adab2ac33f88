"""Names in the store, as people write them."""

from collections.abc import Sequence

from stylestream.places.geonames import plain


def matching_name(written: str, known: Sequence[str]) -> str | None:
    """Letter case, accents and punctuation count only where they tell two names apart."""
    if written in known:
        return written
    return next((name for name in known if plain(name) and plain(name) == plain(written)), None)
