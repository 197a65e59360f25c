"""Find a checkpoint on disk, downloading it once, and name its content.

A checkpoint is a Hugging Face name, `name@revision`, a folder, or the folder of an adapter over any of those.
"""

import json
import logging
import shutil
from pathlib import Path

from pairsift.core.errors import PairsiftError
from pairsift.storage.cache import JSON, cached, digest
from pairsift.storage.files import file_digest, replacing
from pairsift.storage.resources import resources_dir

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INFERENCE = "cross-encoder/nli-MiniLM2-L6-H768"
SMALL_INFERENCE = "cross-encoder/nli-deberta-v3-xsmall"
LARGE_INFERENCE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
REVISIONS = {
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    LARGE_ENCODER: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    INFERENCE: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    SMALL_INFERENCE: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    LARGE_INFERENCE: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
}
ADAPTER_DESCRIPTION = "adapter.json"
ADAPTER_WEIGHTS = "adapter.safetensors"
_SETTINGS = ["*.json", "*.txt", "*.model", "*.spm"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_MODULE_FOLDERS = "[0-9]_*/*"  # a sentence encoder's pooling and dense layers
log = logging.getLogger(__name__)


def checkpoint_folder(checkpoint: str) -> Path:
    """The local folder of a checkpoint, which is downloaded first if need be."""
    if Path(checkpoint).is_dir():
        return Path(checkpoint)
    name, _, revision = checkpoint.partition("@")
    revision = revision or REVISIONS.get(name, "main")
    # The receipt is written last, so half a download is never used and a whole one needs no network.
    receipt = resources_dir() / "checkpoints" / digest(name, revision)
    if receipt.is_file():
        folder = Path(receipt.read_text(encoding="utf-8"))
        if weight_files(folder):
            return folder
    folder = _download(name, revision)
    with replacing(receipt) as draft:
        draft.write_text(str(folder), encoding="utf-8")
    return folder


def pinned(checkpoint: str) -> str:
    """A name on the hub as `name@revision`, with the revision that is on disk."""
    name = checkpoint.partition("@")[0]
    return f"{name}@{checkpoint_folder(checkpoint).name}"


def adapter_base(checkpoint: str) -> str | None:
    """The checkpoint that an adapter changes, or None if `checkpoint` is no adapter."""
    description = Path(checkpoint) / ADAPTER_DESCRIPTION
    if not description.is_file():
        return None
    base = json.loads(description.read_bytes())["base"]
    copied = Path(checkpoint) / base
    return str(copied) if copied.is_dir() else base


def weight_files(folder: Path) -> list[Path]:
    """A checkpoint's weights, in safetensors where it has them."""
    for pattern in (ADAPTER_WEIGHTS, *_WEIGHTS):
        if files := sorted(folder.glob(pattern)):
            return files
    return []


def fingerprint(checkpoint: str) -> str:
    """A digest of a checkpoint's weights and settings, for cache keys. A copy has the same one."""
    contents = [_remembered_digest(file) for file in _own_files(checkpoint_folder(checkpoint))]
    base = adapter_base(checkpoint)
    return digest(contents, base and fingerprint(base))


def copy_checkpoint(checkpoint: str, target: Path) -> None:
    """Copy a checkpoint into a new folder, so that a saved model does not depend on where it was."""
    source = checkpoint_folder(checkpoint)
    if adapter_base(checkpoint):
        shutil.copytree(source, target, copy_function=shutil.copyfile)
        return
    for file in _own_files(source):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _own_files(folder: Path) -> list[Path]:
    settings = [file for pattern in [*_SETTINGS, _MODULE_FOLDERS] for file in folder.glob(pattern)]
    return sorted([*weight_files(folder), *settings])


def _remembered_digest(file: Path) -> str:
    status = file.stat()
    if status.st_size < 1_000_000:
        return file_digest(file)
    key = ("file digest", str(file.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return cached(key, lambda: file_digest(file), JSON)


def _download(name: str, revision: str) -> Path:
    from huggingface_hub import snapshot_download

    log.info("Fetching the checkpoint %s, once", name)
    try:
        for weights in _WEIGHTS:
            wanted = [*_SETTINGS, weights, f"*/{weights}"]
            folder = Path(
                snapshot_download(name, revision=revision, allow_patterns=wanted, ignore_patterns="[!0-9]*/*")
            )
            if weight_files(folder):
                return folder
    except Exception as error:  # the hub's and its HTTP client's errors share no base class
        cause = str(error).strip().splitlines()[0]
        raise PairsiftError(
            f"Cannot fetch the checkpoint {name!r}: it is not a folder, and the first use of a name needs a "
            f"network ({cause})"
        ) from error
    raise PairsiftError(f"The checkpoint {name!r} has no PyTorch weights.")
