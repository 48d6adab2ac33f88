"""Where pretrained weights come from: a folder, or the hub by name."""

import hashlib
from pathlib import Path

from stylestream.errors import UserError

SHIPPED = Path(__file__).parents[1] / "pretrained"
TUNINGS = {"tuned-detector": SHIPPED / "detector.safetensors"}


def locate(source: str, role: str) -> Path:
    """The model's folder. A hub model is downloaded once, and found without a network after."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        folder = _from_hub(source, role)
    if not _is_complete(folder):
        raise UserError(f"the {role} {source} lacks one of its files. {_cure(role)}")
    return folder


def _is_complete(folder: Path) -> bool:
    configs = ("config.json", "preprocessor_config.json")
    return all((folder / name).is_file() for name in configs) and any(folder.glob("*.safetensors"))


def _from_hub(name: str, role: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json")
        if isinstance(cached, str) and _is_complete(Path(cached).parent):
            return Path(cached).parent
        return Path(snapshot_download(name, allow_patterns=["*.json", "*.safetensors"]))
    except Exception as error:  # the hub client passes on the errors of its HTTP library
        raise UserError(
            f"the {role} {name} is no folder and could not be downloaded "
            f"({type(error).__name__}). {_cure(role)}"
        ) from error


def _cure(role: str) -> str:
    return (
        "Put the model's config.json, preprocessor_config.json and model.safetensors in a folder, "
        f"and set STYLESTREAM_{role.upper()} to that folder."
    )


def fingerprint(folder: Path) -> str:
    """Identifies the weights, whatever their files and tensors are called."""
    from safetensors import deserialize

    digests = sorted(
        hashlib.sha256(tensor["data"]).digest()
        for path in folder.glob("*.safetensors")
        for _, tensor in deserialize(path.read_bytes())
        if tensor["shape"]  # not the step counters, which some savers drop
    )
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
