"""From an image file as a camera wrote it to small, upright sRGB pixels."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from stylestream.errors import Reason, UnusableError
from stylestream.presets import FAST

MAX_FILE_BYTES = 256 * 2**20
MAX_JPEG_PIXELS = 500_000_000  # baseline JPEGs decode at an eighth of their size
MAX_PIXELS = 120_000_000
_LARGE_PIXELS, _ONE_LARGE_IMAGE = 16_000_000, threading.Lock()  # so memory does not grow with cores
_ENOUGH = 0.7  # a JPEG is halved while decoding for as long as it stays this much of its target

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".hif", ".avif"}
    | {".tif", ".tiff", ".gif", ".bmp"}
)
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = None  # `opened` has its own limits, which know about JPEG scaling
warnings.filterwarnings("ignore", module=r"PIL\.")  # damaged metadata around good pixels


File = Path | IO[bytes]


class Shrunk(NamedTuple):
    image: Image.Image
    original_wh: tuple[int, int]  # upright


def too_large(most: int = MAX_FILE_BYTES) -> UnusableError:
    return UnusableError(Reason.TOO_LARGE, f"larger than {most >> 20} MiB")


@contextmanager
def reading(file: File) -> Iterator[IO[bytes]]:
    """From its start. Whatever goes wrong with the file meanwhile is an UnusableError."""
    try:
        if isinstance(file, Path) and not file.is_file():
            raise UnusableError(Reason.MISSING_FILE, "no such file")
        with file.open("rb") if isinstance(file, Path) else nullcontext(file) as content:
            if content.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
                raise too_large()
            content.seek(0)
            yield content
    except UnidentifiedImageError:
        raise UnusableError(Reason.UNREADABLE, "not an image in a known format") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UnusableError(Reason.UNREADABLE, str(error).strip()) from error


@contextmanager
def opened(file: File) -> Iterator[Image.Image]:
    """By its header alone."""
    with reading(file) as content, Image.open(content, formats=_FORMATS) as image:
        scales = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
        pixels, limit = image.width * image.height, MAX_JPEG_PIXELS if scales else MAX_PIXELS
        if pixels > limit:
            size = f"{image.width}x{image.height}"
            raise UnusableError(Reason.TOO_LARGE, f"{size} is over {limit // 10**6} megapixels")
        with _ONE_LARGE_IMAGE if pixels > _LARGE_PIXELS and not scales else nullcontext():
            yield image


def exif_of(image: Image.Image) -> Image.Exif:
    """The image's EXIF with its camera and GPS parts loaded, or an empty one if it is damaged."""
    try:
        exif = image.getexif()
        exif.get_ifd(ExifTags.IFD.Exif)
        exif.get_ifd(ExifTags.IFD.GPSInfo)
    except Exception:  # Pillow's parser raises many kinds; none of them spoils the pixels
        return Image.Exif()
    return exif


def shrink(file: File, long_side: int = FAST.long_side) -> Shrunk:
    with opened(file) as source:
        width, height = source.size
        scale = _ENOUGH * long_side / max(width, height)
        source.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
        source.load()
        # Read after loading: formats that turn themselves have dropped the tag by then.
        orientation = exif_of(source).get(ExifTags.Base.Orientation, 1)
        # Pixels are picked first, since converting a huge image would hold it two or three times.
        step = max(source.size) // (3 * long_side)
        picked = max(source.width // max(step, 1), 1), max(source.height // max(step, 1), 1)
        image = _eight_bit(source.resize(picked, Image.Resampling.NEAREST) if step > 1 else source)
        image.thumbnail((long_side, long_side), Image.Resampling.BILINEAR)
        image = _to_srgb(image, source.info.get("icc_profile"))
    if orientation in _TURNS:
        image = image.transpose(_TURNS[orientation])
        if orientation >= 5:
            width, height = height, width
    image.info = {}
    return Shrunk(image, (width, height))


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGB")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    return image.convert("CMYK" if image.mode == "CMYK" else "RGB")


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is sRGB already, is damaged or is for another colour space."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB IEC61966"):
            return None
        shareable = ImageCms.Flags.NOCACHE  # between threads
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=shareable)
    except (OSError, ImageCms.PyCMSError):
        return None
