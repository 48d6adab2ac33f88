"""Search by photo."""

import threading
from pathlib import Path
from typing import NamedTuple

from pandas import DataFrame

from stylestream.analysis.answers import TooLittleError, answer
from stylestream.analysis.histories import history
from stylestream.analysis.outfits import thumbnails
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.codebook.naming import style_word
from stylestream.errors import UnknownError, UnusableError, UserError
from stylestream.images import shrink
from stylestream.ingest.admit import fitted
from stylestream.processor.see import Person, find_people, whole_pictures
from stylestream.runtimes.models import open_models
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import statement
from stylestream.store.origin import Origin, stored_origin
from stylestream.vision.heads import DESCRIPTOR_STEPS, descriptors_from
from stylestream.vision.models import Models, Outfit
from stylestream.vision.pictures import Picture

_TOP = 12

_loaded: dict[str, Models] = {}  # by the heads' fingerprint: compiling takes seconds
_loading = threading.Lock()


class Look(NamedTuple):
    descriptor: bytes
    styles: dict[str, float]
    codebook: int
    codeword: int
    name: str
    thumbnail: bytes
    people: int


def search(store: Store, asked: Question) -> DataFrame:
    look = look_in(store, asked)
    where = {
        "cities": store.cities(asked.city),
        "brands": store.brands(asked.brand),
        "first": asked.first,
        "end": asked.end,
    }
    wanted = descriptors_from([look.descriptor])[0].tolist()
    frame = store.frame(
        "lookalikes",
        descriptor=wanted,
        book=look.codebook,
        top=asked.top or _TOP,
        seasons=store.seasons(asked),
        **where,
    )
    if frame.empty:
        raise TooLittleError(f"the store has no outfits with descriptors to compare{asked.when}")
    frame["distance"] /= DESCRIPTOR_STEPS
    styles = sorted(look.styles.items(), key=lambda one: -one[1])
    mixed = ", ".join(f"{share:.0%} {style_word(label)}" for label, share in styles[:3])
    notes = [f"This outfit is {look.name} (codeword {look.codeword}): {mixed}."]
    notes += [f"It has {look.people} outfits, and the largest was taken."] * (look.people > 1)
    try:
        its_own = {"style": str(look.codeword), "codebook": str(look.codebook), "photo": None}
        past = history(store, asked.model_copy(update=its_own)).to_dict("records")
    except UserError:  # a store of runway photos
        past = []
    about = {
        "codeword": look.codeword,
        "codebook": look.codebook,
        "styles": look.styles,
        "name": look.name,
    }
    return answer(
        frame, "The most similar outfits", *notes, history=past, thumbnail=look.thumbnail, **about
    )


def look_in(store: Store, asked: Question) -> Look:
    """A stored outfit, or a photo's largest. Nothing of the photo is stored."""
    if not (asked.photo or asked.outfit):
        raise UserError("give a photo to search by")
    if not (origin := stored_origin(store.database)):
        raise TooLittleError("the store has no outfits yet: `stylestream run` adds some")
    codebook, names = Codebooks(store.database).live().shown, origin.heads.style_names
    outfits = (
        _in_photo(store, asked, origin)
        if asked.photo
        else [_stored(store, asked, codebook.version)]
    )
    outfit = next((one for one in outfits if one.passes_gate), outfits[0])
    (codeword,) = codebook.nearest(descriptors_from([outfit.descriptor]))
    styles = dict(zip(names, outfit.styles[-len(names) :], strict=False))
    about = codebook.version, codeword.id, codeword.name
    return Look(outfit.descriptor, styles, *about, outfit.thumbnail, len(outfits))


def _in_photo(store: Store, asked: Question, origin: Origin) -> list[Outfit]:
    """The largest first."""
    try:
        image, _ = shrink(Path(asked.photo) if isinstance(asked.photo, str) else asked.photo)
    except UnusableError as error:
        raise UserError(f"the photo cannot be used: {error.detail}") from None
    with _loading:
        if origin.heads.fingerprint not in _loaded:
            _loaded[origin.heads.fingerprint] = open_models(store.settings, origin.heads)
    finding = whole_pictures if asked.crop else find_people
    (people,) = finding(_loaded[origin.heads.fingerprint], [Picture(fitted(image))])
    if outfits := [one.outfit for one in sorted(people, key=_area, reverse=True) if one.outfit]:
        return outfits
    raise UserError("no standing person was found. If the photo is one outfit, say so with crop")


def _stored(store: Store, asked: Question, book: int) -> Outfit:
    photo, person = (name := str(asked.outfit)).split("/")
    query = statement("analysis/stored_look")
    for descriptor, steps in store.database.rows(query, id=photo, person=int(person), book=book):
        picture = thumbnails(store, [name]).get(name, b"")
        return Outfit(descriptor, [one / 10_000 for one in steps], True, picture)
    raise UnknownError(f"the store has no outfit {name} with a descriptor")


def _area(person: Person) -> float:
    left, top, right, bottom = person.unit_xyxy
    return (right - left) * (bottom - top)
