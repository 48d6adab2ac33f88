"""The models of a command that runs alone: on a Triton if one is named, else in its process."""

from threading import Event

from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.vision.engines import open_engine
from stylestream.vision.heads import Heads
from stylestream.vision.models import LocalModels, Models

_PATIENCE_SECONDS = 30


def open_models(settings: Settings, heads: Heads) -> Models:
    if not settings.triton_url:
        return LocalModels(open_engine(settings), heads)
    from stylestream.triton.client import TritonModels

    models = TritonModels(settings, Event(), _PATIENCE_SECONDS)
    if models.heads_fingerprint != heads.fingerprint:
        raise UserError("Triton serves other heads: give it these with `stylestream repository`")
    return models
