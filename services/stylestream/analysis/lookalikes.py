"""Search by photo."""

import threading
from pathlib import Path
from typing import NamedTuple

from pandas import DataFrame

from stylestream.analysis.answers import TooLittleError, answer
from stylestream.analysis.histories import history
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.codebook.naming import style_word
from stylestream.errors import UnusableError, UserError
from stylestream.images import shrink
from stylestream.ingest.admit import fitted
from stylestream.processor.see import Person, find_people, whole_pictures
from stylestream.runtimes.models import open_models
from stylestream.store.codebooks import Codebooks
from stylestream.store.origin import stored_origin
from stylestream.vision.heads import DESCRIPTOR_STEPS, descriptors_from
from stylestream.vision.models import Models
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
    notes = [f"The photo shows {look.name} (codeword {look.codeword}): {mixed}."]
    notes += [f"It has {look.people} outfits, and the largest was taken."] * (look.people > 1)
    try:
        its_own = {"style": str(look.codeword), "codebook": str(look.codebook), "photo": None}
        past = history(store, asked.model_copy(update=its_own)).to_dict("records")
    except UserError:  # a store of runway photos
        past = []
    about = {"codeword": look.codeword, "codebook": look.codebook, "styles": look.styles}
    return answer(
        frame, "The most similar outfits", *notes, history=past, thumbnail=look.thumbnail, **about
    )


def look_in(store: Store, asked: Question) -> Look:
    """The photo's largest outfit. Nothing of it is stored."""
    if not asked.photo:
        raise UserError("give a photo to search by")
    if not (origin := stored_origin(store.database)):
        raise TooLittleError("the store has no outfits yet: `stylestream run` adds some")
    try:
        image, _ = shrink(Path(asked.photo) if isinstance(asked.photo, str) else asked.photo)
    except UnusableError as error:
        raise UserError(f"the photo cannot be used: {error.detail}") from None
    with _loading:
        if origin.heads.fingerprint not in _loaded:
            _loaded[origin.heads.fingerprint] = open_models(store.settings, origin.heads)
    finding = whole_pictures if asked.crop else find_people
    (people,) = finding(_loaded[origin.heads.fingerprint], [Picture(fitted(image))])
    outfits = [one.outfit for one in sorted(people, key=_area, reverse=True) if one.outfit]
    if not outfits:
        raise UserError(
            "no standing person was found. If the photo is one outfit, say so with crop"
        )
    outfit = next((one for one in outfits if one.passes_gate), outfits[0])
    codebook = Codebooks(store.database).live().shown
    (codeword,) = codebook.nearest(descriptors_from([outfit.descriptor]))
    names = origin.heads.style_names
    styles = dict(zip(names, outfit.styles[-len(names) :], strict=True))
    return Look(
        outfit.descriptor,
        styles,
        codebook.version,
        codeword.id,
        codeword.name,
        outfit.thumbnail,
        len(outfits),
    )


def _area(person: Person) -> float:
    left, top, right, bottom = person.unit_xyxy
    return (right - left) * (bottom - top)
