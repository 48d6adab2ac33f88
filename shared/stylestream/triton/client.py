"""The models, called on a Triton server over gRPC."""

from collections.abc import Sequence
from functools import cached_property, partial
from threading import Event
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import numpy as np
from more_itertools import chunked
from tritonclient import grpc

from stylestream.errors import OutageError, Reason, UnusableError, UserError
from stylestream.retries import patiently
from stylestream.settings import Settings
from stylestream.triton import protocol
from stylestream.triton.protocol import Boxes, Described, Detected, Failed
from stylestream.vision.models import Outfit, Scene
from stylestream.vision.people import People
from stylestream.vision.pictures import Picture

Answer = TypeVar("Answer", Detected, Described)

_LOCAL = "grpc://127.0.0.1:8001"
_CHANNEL = [
    ("grpc.max_receive_message_length", 2**28),
    ("grpc.max_reconnect_backoff_ms", 2000),  # the default would wait up to two minutes
]


class TritonModels:
    """An outage is waited out for `patience` seconds; with None, until `stop` is set."""

    def __init__(self, settings: Settings, stop: Event, patience: float | None) -> None:
        self.batch_size = settings.triton_batch
        self.concurrency = settings.triton_requests
        self.preset = settings.looking
        self._deadline = settings.triton_deadline
        self._patiently = partial(patiently, stop=stop, seconds=patience)
        self._headers = {
            name.lower(): value.get_secret_value()
            for name, value in settings.triton_headers.items()
        }
        url = settings.triton_url or _LOCAL
        parts = urlsplit(url if "://" in url else f"grpc://{url}")
        if parts.scheme not in ("grpc", "grpcs") or not parts.hostname or "@" in url:
            raise UserError("triton_url must look like grpc://host:8001, or grpcs:// for TLS")
        self._address = parts.netloc
        self._client = grpc.InferenceServerClient(
            parts.netloc,
            ssl=bool(parts.scheme == "grpcs" or settings.triton_ca or settings.triton_certificate),
            root_certificates=settings.triton_ca,
            private_key=settings.triton_certificate,
            certificate_chain=settings.triton_certificate,
            channel_args=_CHANNEL,
        )

    @cached_property
    def heads_fingerprint(self) -> str:
        nothing = {protocol.JPEG: [b""], protocol.SCENE: [msgspec.msgpack.encode(Boxes([], []))]}
        return self._infer(protocol.OUTFITS, nothing, Described)[0].heads

    def detect(self, pictures: Sequence[Picture]) -> list[People]:
        inputs = {protocol.JPEG: [picture.jpeg for picture in pictures]}
        return [one.as_people() for one in self._infer(protocol.DETECTOR, inputs, Detected)]

    def describe(self, scenes: Sequence[Scene]) -> list[list[Outfit]]:
        peopled = [scene for scene in scenes if scene.outfits_xyxy]
        inputs = {
            protocol.JPEG: [scene.picture.jpeg for scene in peopled],
            protocol.SCENE: [msgspec.msgpack.encode(Boxes.of(scene)) for scene in peopled],
        }
        answers = self._infer(protocol.OUTFITS, inputs, Described)
        if any(answer.heads != self.heads_fingerprint for answer in answers):
            raise UserError("Triton now serves other heads than it did at the start")
        in_turn = iter(answers)
        return [next(in_turn).outfits if scene.outfits_xyxy else [] for scene in scenes]

    def _infer(
        self, model: str, inputs: dict[str, list[bytes]], kind: type[Answer]
    ) -> list[Answer]:
        answers: list[Answer] = []
        either: Any = kind | Failed
        for rows in chunked(zip(*inputs.values(), strict=True), protocol.MAX_BATCH):
            tensors = [
                grpc.InferInput(name, [len(rows), 1], "BYTES").set_data_from_numpy(column[:, None])
                for name, column in zip(inputs, np.array(rows, object).T, strict=True)
            ]
            for encoded in self._patiently(partial(self._call, model, tensors)):
                match msgspec.msgpack.decode(encoded, type=either):
                    case Failed(unreadable=True, detail=detail):
                        raise UnusableError(Reason.UNREADABLE, detail)
                    case Failed(detail=detail):
                        raise RuntimeError(f"Triton's {model} failed on a photo: {detail}")
                    case answer:
                        answers.append(answer)
        return answers

    def _call(self, model: str, tensors: list[Any]) -> list[bytes]:
        try:
            result = self._client.infer(
                model,
                tensors,
                client_timeout=self._deadline,
                timeout=round(self._deadline * 1e6),  # Triton drops what nobody waits for
                headers=self._headers,
            )
        except grpc.InferenceServerException as error:
            cause = " ".join(str(error.message()).split())[:400]
            raise OutageError(f"Triton at {self._address}: {cause}") from error
        return list(result.as_numpy(protocol.ANSWER).ravel())
