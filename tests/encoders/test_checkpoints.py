import huggingface_hub
import pytest
from huggingface_hub.hf_api import RepoFile

from pairsift.core.errors import PairsiftError
from pairsift.encoders import checkpoints
from pairsift.encoders.checkpoints import checkpoint_folder, downloaded_checkpoints

COMMIT = "a" * 40
OTHER_FORMATS = ["tf_model.h5", "flax_model.msgpack", "onnx/model.onnx", "onnx/config.json", "old/model.safetensors"]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_RESOURCES", str(tmp_path / "resources"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def snapshot(tmp_path):
    folder = tmp_path / "hub" / "models--some--model" / "snapshots" / COMMIT
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def hub(snapshot, monkeypatch):
    """Publish files of 1,000 bytes each. The list that comes back gains each announcement and each download."""

    def publish(files):
        events = []

        def download(name, revision, allow_patterns):
            events.append(sorted(allow_patterns))
            for file in allow_patterns:
                (snapshot / file).parent.mkdir(exist_ok=True)
                (snapshot / file).touch()
            return snapshot

        listing = [RepoFile(path=file, size=1000, oid="0") for file in files]
        monkeypatch.setattr(huggingface_hub.HfApi, "list_repo_tree", lambda *arguments, **options: listing)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
        monkeypatch.setattr(checkpoints, "announce_download", lambda name, size: events.append(size))
        return events

    return publish


@pytest.mark.parametrize(
    ("needed", "copies"),
    [
        (["model.safetensors", "1_Pooling/config.json"], ["pytorch_model.bin", "model.fp16.safetensors"]),
        (["pytorch_model.bin", "vocab.txt"], []),
        (["model.safetensors", "2_Dense/pytorch_model.bin"], ["pytorch_model.bin"]),
        (
            ["model-01-of-02.safetensors", "model-02-of-02.safetensors", "model.safetensors.index.json"],
            ["pytorch_model-01-of-01.bin", "pytorch_model.bin.index.json"],
        ),
    ],
)
def test_weights_come_once_in_one_format_after_their_size(needed, copies, hub, snapshot):
    needed = sorted([*needed, "config.json"])
    events = hub([*needed, *copies, *OTHER_FORMATS])
    assert checkpoint_folder(f"some/model@{COMMIT}") == checkpoint_folder(f"some/model@{COMMIT}") == snapshot
    assert events == [1000 * len(needed), needed]
    assert downloaded_checkpoints() == [snapshot]


def test_files_that_are_here_already_are_not_counted(hub, snapshot):
    (snapshot / "model.safetensors").touch()
    events = hub(["model.safetensors", "config.json"])
    checkpoint_folder(f"some/model@{COMMIT}")
    assert events[0] == 1000


def test_nothing_is_downloaded_of_a_checkpoint_without_weights(hub):
    events = hub(["config.json", *OTHER_FORMATS])
    with pytest.raises(PairsiftError, match="no PyTorch weights"):
        checkpoint_folder("some/model")
    assert not events


def test_another_programs_download_serves_without_a_network(snapshot, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    (snapshot / "config.json").touch()
    with pytest.raises(PairsiftError, match="needs a network"):
        checkpoint_folder(f"some/model@{COMMIT}")
    (snapshot / "model.safetensors").touch()
    assert checkpoint_folder(f"some/model@{COMMIT}") == snapshot
