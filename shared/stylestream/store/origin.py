"""What a store was first filled with, and goes on using: heads, starter codebook and salt."""

import secrets
import time
from dataclasses import dataclass, replace
from pathlib import Path

from stylestream.codebook.codewords import CODEBOOK_FILE, Codebook
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database
from stylestream.store.schema import open_store, store_exists
from stylestream.vision.heads import Heads
from stylestream.vision.weights import SHIPPED


@dataclass(frozen=True)
class Origin:
    heads: Heads
    codebook: Codebook
    salt: bytes = b""
    synthetic: bool = False

    @classmethod
    def from_folder(cls, folder: Path | None) -> "Origin":
        folder = folder or SHIPPED
        codebook = Codebook.from_bytes((folder / CODEBOOK_FILE).read_bytes())
        return cls(Heads.from_folder(folder), codebook)


def stored_origin(database: Database, heads_folder: Path | None = None) -> Origin | None:
    """If the user names a folder, it must hold the store's heads."""
    query = "SELECT heads, codebook, salt, synthetic FROM origin_rows ORDER BY created_at LIMIT 1"
    for heads, codebook, salt, synthetic in database.blobs(query):
        origin = Origin(Heads.from_bytes(heads), Codebook.from_bytes(codebook), salt, synthetic)
        if heads_folder and Heads.from_folder(heads_folder).fingerprint != origin.heads.fingerprint:
            raise UserError(
                f"the store was filled with other heads than those in {heads_folder}, and their "
                "descriptors cannot be mixed: name a new data folder with --data"
            )
        return origin
    return None


def origin_in(database: Database, heads_folder: Path | None) -> Origin:
    """What `settle_origin` would give, with nothing written."""
    return stored_origin(database, heads_folder) or Origin.from_folder(heads_folder)


def origin_in_use(settings: Settings) -> Origin:
    """The heads that the user names, else the store's with its codebook, else the shipped ones."""
    if not settings.heads and store_exists(settings):
        with open_store(settings, create=True) as database:
            origin, shown = origin_in(database, None), Codebooks(database).live().shown
            return replace(origin, codebook=shown) if shown.codewords else origin
    return Origin.from_folder(settings.heads)


def settle_origin(database: Database, heads_folder: Path | None, synthetic: bool = False) -> Origin:
    """The store's origin. An empty store takes it from the folder, or from the package."""
    while not (origin := stored_origin(database, heads_folder)):
        new = Origin.from_folder(heads_folder)
        row = secrets.token_bytes(16), new.heads.to_bytes(), new.codebook.to_bytes()
        database.insert("origin_rows", [(time.time_ns(), synthetic, *row)])
    if origin.synthetic != synthetic:
        kind = "the demo's drawings" if origin.synthetic else "real photos"
        raise UserError(f"this store holds {kind}: name another folder with --data")
    if not database.rows("SELECT 1 FROM codeword_rows LIMIT 1"):
        Codebooks(database).add(origin.codebook.version, origin.codebook.codewords)
    return origin
