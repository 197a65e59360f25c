"""CUDA's answers are imitated here, so that these tests need no GPU."""

import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pairsift.core.errors import PairsiftError
from pairsift.encoders import hardware
from pairsift.encoders.hardware import device
from pairsift.models import bilstm
from pairsift.models.options import BiLstmOptions


@pytest.fixture(autouse=True)
def undecided(monkeypatch):
    monkeypatch.delenv("PAIRSIFT_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    device.cache_clear()
    yield
    device.cache_clear()


@pytest.fixture
def warned(monkeypatch):
    messages = []
    monkeypatch.setattr(hardware.log, "warning", lambda message, *values: messages.append(message % values))
    return messages


def list_a_gpu(monkeypatch, step):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "set_device", lambda gpu: None)
    monkeypatch.setattr(hardware, "_take_small_step", step)


@pytest.mark.parametrize(("asked", "expected"), [("", "cuda"), ("cpu", "cpu"), ("CUDA:1 ", "cuda:1")])
def test_the_variable_picks_the_device(asked, expected, monkeypatch, warned):
    list_a_gpu(monkeypatch, lambda gpu: None)
    monkeypatch.setenv("PAIRSIFT_DEVICE", asked)
    assert device() == torch.device(expected)
    assert not warned


def test_an_unknown_device_is_refused(monkeypatch):
    monkeypatch.setenv("PAIRSIFT_DEVICE", "gpu0")
    with pytest.raises(PairsiftError, match="cuda:1"):
        device()


def test_a_listed_gpu_that_cannot_run_falls_back_with_one_message(monkeypatch, warned):
    def fail(gpu):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with TORCH_USE_CUDA_DSA")

    list_a_gpu(monkeypatch, fail)
    assert [device().type, device().type] == ["cpu", "cpu"]
    (message,) = warned
    assert "(CUDA error: no kernel image is available)" in message


def test_an_old_driver_gives_one_message_and_no_warning_of_torchs(monkeypatch, warned, recwarn):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn("driver too old", stacklevel=1))
    assert device().type == "cpu"
    (message,) = warned
    assert "driver too old" in message
    assert not recwarn


@pytest.mark.parametrize(("asked", "messages"), [("auto", 0), ("cuda", 1)])
def test_having_no_gpu_is_mentioned_only_if_one_was_asked_for(asked, messages, monkeypatch, warned):
    monkeypatch.setenv("PAIRSIFT_DEVICE", asked)
    assert device().type == "cpu"
    assert len(warned) == messages


def test_the_trial_step_works_without_gradients_and_draws_no_random_numbers():
    before = torch.get_rng_state()
    with torch.inference_mode():
        assert hardware._fault_in(torch.device("cpu")) is None
    assert torch.equal(torch.get_rng_state(), before)


def test_the_lstm_leaves_cudas_autocast_but_not_the_processors(monkeypatch):
    vectors = SimpleNamespace(data=np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32))
    monkeypatch.setattr(bilstm, "vector_pipeline", lambda: SimpleNamespace(vocab=SimpleNamespace(vectors=vectors)))
    network = bilstm._Network(BiLstmOptions(hidden=4), classes=2)
    seen = []

    def lstm(inputs):
        seen.append((torch.is_autocast_enabled("cuda"), torch.is_autocast_enabled("cpu")))
        return torch.zeros(*inputs.shape[:2], 8), None

    network.lstm.forward = lstm
    torch.set_autocast_enabled("cuda", True)
    try:
        with torch.autocast("cpu", torch.bfloat16):
            network([bilstm.Words([4, 1, 5])])
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [(False, True)]
