"""Find a checkpoint on disk, downloading it once, and name its content.

A checkpoint is a Hugging Face name, `name@revision`, a folder, or the folder of an adapter over any of those.
A name or folder that ends in `#layers=N` stands for its lowest N layers.
"""

import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from pairsift.core.errors import PairsiftError
from pairsift.storage.cache import JSON, cached, digest
from pairsift.storage.files import file_digest, replacing
from pairsift.storage.resources import announce_download, resources_dir

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INFERENCE = "cross-encoder/nli-MiniLM2-L6-H768"
SMALL_INFERENCE = "cross-encoder/nli-deberta-v3-xsmall"
LARGE_INFERENCE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
GENERATOR = "google/flan-t5-base"
REVISIONS = {
    GENERATOR: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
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
# Whole, or in shards with an index. Other names are further copies, such as model.fp16.safetensors.
_SAFETENSORS_FILES = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
_PICKLE_FILES = ("pytorch_model.bin", "pytorch_model-*-of-*.bin", "pytorch_model.bin.index.json")
_SHARD_INDEX = "*.index*.json"
_MODULE_FOLDERS = "[0-9]_*/*"  # a sentence encoder's pooling and dense layers
_LAYERS = re.compile(r"#layers=([1-9]\d*)$")


def whole(checkpoint: str) -> str:
    """The checkpoint with all its layers."""
    return _LAYERS.sub("", checkpoint)


def kept_layers(checkpoint: str) -> int | None:
    """How many of its lowest layers a checkpoint is cut to, if it is cut."""
    if base := adapter_base(checkpoint):
        return kept_layers(base)
    suffix = _LAYERS.search(checkpoint)
    return int(suffix[1]) if suffix else None


def checkpoint_folder(checkpoint: str) -> Path:
    """The local folder of a checkpoint, which is downloaded first if need be."""
    checkpoint = whole(checkpoint)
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


def downloaded_checkpoints() -> list[Path]:
    """The folders of the checkpoints that pairsift has used, in Hugging Face's cache."""
    receipts = (resources_dir() / "checkpoints").glob("[0-9a-f]" * 24)
    folders = {Path(receipt.read_text(encoding="utf-8")) for receipt in receipts}
    return sorted(folder for folder in folders if folder.is_dir())


def pinned(checkpoint: str) -> str:
    """A name on the hub as `name@revision`, with the revision that is on disk."""
    name = whole(checkpoint).partition("@")[0]
    suffix = checkpoint.removeprefix(whole(checkpoint))
    return f"{name}@{checkpoint_folder(checkpoint).name}{suffix}"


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
    if suffix := checkpoint.removeprefix(whole(checkpoint)):
        contents.append(suffix)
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
    if layers := kept_layers(checkpoint):
        from transformers import AutoConfig

        AutoConfig.from_pretrained(source, num_hidden_layers=layers).save_pretrained(target)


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
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        sizes = _needed_files(name, revision)
        absent = [file for file in sizes if not try_to_load_from_cache(name, file, revision=revision)]
        if absent:
            announce_download(name, sum(sizes[file] for file in absent))
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(sizes)))
    except PairsiftError:
        raise
    except Exception as error:  # the hub's and its HTTP client's errors share no base class
        if folder := _left_by_another_program(name, revision):
            return folder
        cause = str(error).strip().partition("\n")[0]
        raise PairsiftError(
            f"Cannot fetch the checkpoint {name!r}: it is not a folder, and the first use of a name needs a "
            f"network ({cause})"
        ) from error


def _left_by_another_program(name: str, revision: str) -> Path | None:
    """The checkpoint in Hugging Face's cache, if that has the whole of it."""
    from huggingface_hub import snapshot_download

    for weights in (_SAFETENSORS_FILES, _PICKLE_FILES):
        with suppress(OSError, ValueError):
            folder = snapshot_download(
                name,
                revision=revision,
                allow_patterns=[*_SETTINGS, *weights],
                ignore_patterns=["[!0-9]*/*", _SHARD_INDEX],
                local_files_only=True,
            )
            if any(any(Path(folder).glob(pattern)) for pattern in weights):
                return Path(folder)
    return None


def _needed_files(name: str, revision: str) -> dict[str, int]:
    """The size of each file to download: the settings, and each folder's weights in one format."""
    from huggingface_hub import HfApi
    from huggingface_hub.hf_api import RepoFile

    listing = HfApi().list_repo_tree(name, revision=revision, recursive=True)
    sizes = {PurePosixPath(entry.path): entry.size for entry in listing if isinstance(entry, RepoFile)}
    needed = []
    for folder in {file.parent for file in sizes}:
        is_top = not folder.name
        if not is_top and not fnmatch(f"{folder}/", _MODULE_FOLDERS):
            continue
        files = [file for file in sizes if file.parent == folder]
        weights = _matching(files, _SAFETENSORS_FILES) or _matching(files, _PICKLE_FILES)
        if is_top and not weights:
            raise PairsiftError(f"The checkpoint {name!r} has no PyTorch weights.")
        needed += weights + [file for file in _matching(files, _SETTINGS) if not file.match(_SHARD_INDEX)]
    return {str(file): sizes[file] for file in needed}


def _matching(files: list[PurePosixPath], patterns: Sequence[str]) -> list[PurePosixPath]:
    return [file for file in files if any(file.match(pattern) for pattern in patterns)]
