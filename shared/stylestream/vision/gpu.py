"""The networks on a GPU: JPEG decoding, cropping and half precision, replayed as CUDA graphs."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.io import ImageReadMode, decode_jpeg

from stylestream.arrays import Floats, Pixels
from stylestream.presets import Preset
from stylestream.vision import weights
from stylestream.vision.colour import SAMPLED
from stylestream.vision.networks import Detector, Trunk
from stylestream.vision.pictures import CROP_WH, Crop, Picture, detector_input_wh

warnings.filterwarnings("ignore", "The image decoding and encoding capabilities of TorchVision")


class GpuEngine:
    """With `device="cpu"` the same code runs in float32 and without graphs, for testing."""

    batch_size = 128
    concurrency = 3  # while one batch has the GPU, the others decode files or run the heads

    def __init__(self, detector: str, trunk: str, preset: Preset, device: str = "cuda") -> None:
        self._device = torch.device(device)
        self.preset = preset
        self._detector_folder = weights.locate(detector, "detector")
        self._trunk_folder = weights.locate(trunk, "trunk")
        self._turn = threading.Lock()  # a graph has one set of buffers

    @cached_property
    def trunk_fingerprint(self) -> str:
        return weights.fingerprint(self._trunk_folder)

    @cached_property
    def _detector(self) -> tuple["_Replayed", bool]:
        """And whether it is the tuned one."""
        detector = Detector(self._detector_folder, tuned=not self.preset.detector_size)
        return _Replayed(detector, 16 if detector.is_tuned else 4, self._device), detector.is_tuned

    @cached_property
    def _trunk(self) -> "_Replayed":
        return _Replayed(Trunk(self._trunk_folder), 32, self._device)

    @torch.inference_mode()
    def detect(self, pictures: Sequence[Picture]) -> list[tuple[Floats, Floats]]:
        by_size, side = defaultdict(list), self.preset.detector_size
        with self._turn:
            detector, tuned = self._detector
            for picture in pictures:
                by_size[detector_input_wh(picture.image.size, side, tuned)].append(picture)
            self._decode(pictures)
            outputs = [
                detector(_resized([one.on_device for one in group], size, "bilinear"))
                for size, group in by_size.items()
            ]
            scores, boxes = (torch.cat(parts).cpu().numpy() for parts in zip(*outputs, strict=True))
        row_of = {one: row for row, one in enumerate(p for g in by_size.values() for p in g)}
        return [(scores[row_of[one]], boxes[row_of[one]]) for one in pictures]

    @torch.inference_mode()
    def embed(self, crops: Sequence[Crop]) -> tuple[Floats, Pixels]:
        with self._turn:
            self._decode([crop.picture for crop in crops])
            cut = [one.on_device[:, y0:y1, x0:x1] for one, (x0, y0, x1, y1) in crops]
            pixels = _resized(cut, CROP_WH, "bicubic")
            (tokens,) = self._trunk(pixels)
            return tokens.cpu().numpy(), pixels[SAMPLED].cpu().numpy()

    def _decode(self, pictures: Sequence[Picture]) -> None:
        if waiting := [one for one in dict.fromkeys(pictures) if one.on_device is None]:
            encoded = [
                torch.from_numpy(np.frombuffer(one.jpeg, np.uint8).copy()) for one in waiting
            ]
            decoded = decode_jpeg(encoded, ImageReadMode.RGB, self._device)
            for picture, pixels in zip(waiting, decoded, strict=True):
                picture.on_device = pixels


def _resized(images: Sequence[Tensor], size_wh: tuple[int, int], mode: str) -> Tensor:
    """Images of any size, channels first, as one batch of bytes, filtered as Pillow does."""
    resized = [
        nn.functional.interpolate(image[None].float(), size_wh[::-1], mode=mode, antialias=True)
        for image in images
    ]
    return torch.cat(resized).round_().clamp_(0, 255).byte().permute(0, 2, 3, 1)


class _Replayed:
    """Runs a network in batches of one fixed size, with one captured graph for each shape.

    Another size would pick other kernels, and a photo's result would depend on its neighbours.
    """

    def __init__(self, network: nn.Module, batch_size: int, device: torch.device) -> None:
        self._on_gpu = device.type == "cuda"
        precision = torch.float16 if self._on_gpu else torch.float32
        self._network = network.to(device, precision).to(memory_format=torch.channels_last)
        self._batch_size = batch_size
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, tuple[Tensor, ...]]] = {}
        self._memory = torch.cuda.graph_pool_handle() if self._on_gpu else None

    def __call__(self, pixels: Tensor) -> list[Tensor]:
        run = self._replay if self._on_gpu else self._network
        outputs = [run(some) for some in pixels.split(self._batch_size)]
        return [torch.cat(parts) for parts in zip(*outputs, strict=True)]

    def _replay(self, pixels: Tensor) -> list[Tensor]:
        shape = pixels.shape[1:]
        if shape not in self._graphs:
            self._graphs[shape] = self._capture(pixels.new_zeros((self._batch_size, *shape)))
        graph, inputs, outputs = self._graphs[shape]
        inputs[: len(pixels)] = pixels
        graph.replay()
        return [output[: len(pixels)].clone() for output in outputs]

    def _capture(self, inputs: Tensor) -> tuple[torch.cuda.CUDAGraph, Tensor, tuple[Tensor, ...]]:
        self._network(inputs)  # libraries choose kernels and allocate on their first call
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self._memory, capture_error_mode="thread_local"):
            outputs = self._network(inputs)
        return graph, inputs, outputs
