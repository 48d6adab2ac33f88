"""Runs inside Triton's Python backend, on the same model code as the embedded run."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import triton_python_backend_utils as triton
from more_itertools import chunked, split_into
from PIL import Image

from stylestream.errors import UnusableError
from stylestream.settings import load_settings
from stylestream.threads import in_order
from stylestream.triton.protocol import ANSWER, JPEG, SCENE, Boxes, Described, Detected, Failed
from stylestream.vision.engines import open_engine
from stylestream.vision.heads import HEADS_FILE, Heads
from stylestream.vision.models import LocalModels, detect
from stylestream.vision.pictures import CROP_WH, Picture, to_jpeg
from stylestream.vision.weights import SHIPPED

Item = Sequence[bytes]  # a photo's part of each input

_BLANK = (
    to_jpeg(Image.new("RGB", CROP_WH, "grey")),
    msgspec.msgpack.encode(Boxes([(0, 0, *CROP_WH)], [])),
)


class _Model(ABC):
    inputs: tuple[str, ...]

    def initialize(self, arguments: dict[str, str]) -> None:
        self.settings = load_settings()
        self.engine = open_engine(self.settings)
        self.load(Path(arguments["model_repository"], arguments["model_version"]))
        self.answer([_BLANK])  # so that a server that says it is ready can answer

    def load(self, folder: Path) -> None:  # noqa: B027
        """Reads what the model keeps in the repository."""

    @abstractmethod
    def answer(self, items: Sequence[Item]) -> Sequence[msgspec.Struct]: ...

    def execute(self, requests: Sequence[Any]) -> list[Any]:
        asked = [self._items(request) for request in requests]
        items = [item for some in asked for item in some]
        size = min(self.engine.batch_size, -(-len(items) // self.engine.concurrency))
        batches = in_order(self._answer_each, chunked(items, size), self.engine.concurrency)
        answers = [[msgspec.msgpack.encode(answer)] for batch in batches for answer in batch]
        return [
            triton.InferenceResponse([triton.Tensor(ANSWER, np.array(some, object))])
            for some in split_into(answers, map(len, asked))
        ]

    def _items(self, request: Any) -> list[Item]:
        tensors = (triton.get_input_tensor_by_name(request, name) for name in self.inputs)
        return list(zip(*(tensor.as_numpy().ravel().tolist() for tensor in tensors), strict=True))

    def _answer_each(self, items: Sequence[Item]) -> Sequence[msgspec.Struct]:
        try:
            return self.answer(items)
        except Exception as error:
            if len(items) > 1:
                return [answer for item in items for answer in self._answer_each([item])]
            # If this fails too, the fault is the server's: the request fails, and is tried again.
            self.answer([_BLANK])
            return [Failed(isinstance(error, UnusableError | OSError), str(error))]


class DetectorModel(_Model):
    inputs = (JPEG,)

    def answer(self, items: Sequence[Item]) -> list[Detected]:
        return list(map(Detected.of, detect(self.engine, [Picture(item[0]) for item in items])))


class OutfitsModel(_Model):
    inputs = (JPEG, SCENE)

    def load(self, folder: Path) -> None:
        own = folder if (folder / HEADS_FILE).exists() else None
        heads = Heads.from_folder(own or self.settings.heads or SHIPPED)
        self._models = LocalModels(self.engine, heads)

    def answer(self, items: Sequence[Item]) -> list[Described]:
        scenes = [msgspec.msgpack.decode(at, type=Boxes).on(Picture(jpeg)) for jpeg, at in items]
        heads = self._models.heads_fingerprint
        return [Described(heads, outfits) for outfits in self._models.describe(scenes)]
