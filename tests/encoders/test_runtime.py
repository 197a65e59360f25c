import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from pairsift.core.errors import PairsiftError
from pairsift.encoders import checkpoints
from pairsift.encoders.checkpoints import ENCODER, SMALL_INFERENCE, checkpoint_folder, copy_checkpoint, fingerprint
from pairsift.encoders.gpu_runtime import GpuRuntime
from pairsift.encoders.pretrained import embed, infer
from pairsift.encoders.runtime import load_runtime, runtime_identity

TEXTS = ["The door shall lock.", "It crashes " * 20, "Tickets cost money.", "The pump must stop."]
PAIRS = [
    ("The door shall lock at night.", "The door shall never lock."),
    ("The pump shall stop when the tank is full, and report it to the operator. " * 3, "The pump shall stop."),
    ("Tickets cost money.", "The valve shall open within a second."),
]


@pytest.fixture
def in_float32(monkeypatch):
    monkeypatch.setenv("PAIRSIFT_PRECISION", "float32")


def transformers_logits(checkpoint):
    folder = checkpoint_folder(checkpoint)
    inputs = AutoTokenizer.from_pretrained(folder)(*zip(*PAIRS, strict=True), padding=True, return_tensors="pt")
    return AutoModelForSequenceClassification.from_pretrained(folder)(**inputs).logits.detach()


@pytest.mark.parametrize("pooling", ["cls", "max", "mean", "lasttoken"])
def test_an_encoders_own_prompt_pooling_and_dense_layer_are_followed(pooling, random_checkpoint, tmp_path, in_float32):
    modules = [Transformer(random_checkpoint()), Pooling(32, pooling, include_prompt=False), Dense(32, 8)]
    theirs = SentenceTransformer(modules=modules, prompts={"ask": "a question: "}, default_prompt_name="ask")
    theirs.save(str(tmp_path / "own"), create_model_card=False)
    copy_checkpoint(str(tmp_path / "own"), tmp_path / "copy")
    assert fingerprint(str(tmp_path / "copy")) == fingerprint(str(tmp_path / "own"))
    expected = theirs.encode(TEXTS, normalize_embeddings=True)
    assert embed(TEXTS, str(tmp_path / "copy")) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["t5", "xlnet", "deberta-v2"])
def test_other_architectures_embed_as_sentence_transformers_does(kind, random_checkpoint, in_float32):
    checkpoint = random_checkpoint(kind)
    expected = SentenceTransformer(checkpoint).encode(TEXTS, normalize_embeddings=True, batch_size=1)
    assert embed(TEXTS, checkpoint) == pytest.approx(expected, abs=1e-4)


def test_debertas_narrowed_attention_gives_transformers_logits(random_checkpoint, in_float32):
    checkpoint = random_checkpoint("deberta-v2", AutoModelForSequenceClassification)
    ours = load_runtime(checkpoint, "classifier").run(PAIRS, max_tokens=128)
    assert ours == pytest.approx(transformers_logits(checkpoint).numpy(), abs=1e-4)


def test_eight_bits_stay_close_and_a_row_ignores_its_batch():
    expected = SentenceTransformer(str(checkpoint_folder(ENCODER))).encode(TEXTS, normalize_embeddings=True)
    encoder = load_runtime(ENCODER, "encoder")
    vectors = encoder.run(TEXTS, max_tokens=128)
    assert (vectors * expected).sum(axis=1).min() > 0.99
    assert np.vstack([encoder.run([text], max_tokens=128) for text in TEXTS]) == pytest.approx(vectors, abs=1e-6)


def test_deberta_survives_eight_bits():
    ours = torch.tensor(infer(PAIRS, SMALL_INFERENCE)).softmax(dim=1).numpy()
    assert ours == pytest.approx(transformers_logits(SMALL_INFERENCE).softmax(dim=1).numpy(), abs=0.08)


@pytest.mark.parametrize("kind", ["encoder", "tokens", "classifier"])
def test_the_runtime_for_gpus_gives_the_converted_networks_outputs(kind, random_checkpoint, in_float32, monkeypatch):
    """Without a GPU, its torch network runs on the processor."""
    checkpoint = random_checkpoint(loader=AutoModelForSequenceClassification)
    converted, identity = load_runtime(checkpoint, kind), runtime_identity(checkpoint, kind)
    monkeypatch.setattr("pairsift.encoders.runtime._gpu_precision", lambda: "torch.float32")
    on_gpu = load_runtime(checkpoint, kind)
    assert isinstance(on_gpu, GpuRuntime)
    assert runtime_identity(checkpoint, kind) != identity
    rows = converted.tokenizer.tokenize(PAIRS if kind == "classifier" else TEXTS, 128)
    for found, expected in zip(on_gpu.outputs(rows), converted.outputs(rows), strict=True):
        assert found == pytest.approx(expected, abs=1e-3)


def test_a_converted_checkpoint_runs_without_torch():
    script = f"""
import sys
from pairsift.encoders.runtime import load_runtime
load_runtime({ENCODER!r}, "encoder").run(["a"], 8)
print({{"torch", "transformers"}} & set(sys.modules))
"""
    for _ in ("may convert", "must not"):
        imported = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert imported.strip() == "set()"


@pytest.mark.parametrize("change", [{"num_hidden_layers": 5}, {"intermediate_size": 48}])
def test_weights_that_do_not_fit_their_configuration_are_refused(change, random_checkpoint):
    checkpoint = random_checkpoint()
    config = Path(checkpoint) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(PairsiftError, match="Cannot load the checkpoint"):
        embed(TEXTS, checkpoint)


def test_an_encoder_is_no_inference_checkpoint(random_checkpoint):
    with pytest.raises(PairsiftError, match=r"lack 2 weights.*classifier"):
        infer(PAIRS, random_checkpoint())


def test_default_checkpoints_are_pinned(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(checkpoints, "resources_dir", lambda: tmp_path)
    monkeypatch.setattr(checkpoints, "_download", lambda name, revision: asked.append(revision) or tmp_path)
    for checkpoint in (ENCODER, f"{ENCODER}@v2", "some/other"):
        checkpoint_folder(checkpoint)
    assert asked == ["1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "v2", "main"]
