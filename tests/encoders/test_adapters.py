import pytest
import torch
from transformers import AutoModelForSequenceClassification

from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.frozen import FrozenLayers
from pairsift.encoders.networks import PairNetwork

PAIRS = [("The door shall lock at night.", "The door shall never lock."), ("Tickets cost money.", "It opens.")]
INFERENCE_LABELS = {0: "entailment", 1: "neutral", 2: "contradiction"}


def disturb(network):
    with torch.no_grad():
        for weight in network.parameters():
            if weight.requires_grad:
                weight += 0.05 * torch.randn_like(weight)


def logits(network, forward=None):
    with torch.no_grad():
        return (forward or network)(network.tokenizer.tokenize(PAIRS, 64)).cpu().numpy()


def test_an_inference_head_is_reordered_for_the_tasks_labels(random_checkpoint):
    checkpoint = random_checkpoint(loader=AutoModelForSequenceClassification, id2label=INFERENCE_LABELS)
    own = logits(PairNetwork(checkpoint))
    assert logits(PairNetwork(checkpoint, ["conflict", "neutral"])) == pytest.approx(own[:, [2, 1]], abs=1e-6)


def test_saved_adapters_merge_into_the_same_network_even_when_stacked(random_checkpoint, tmp_path):
    checkpoint = random_checkpoint()
    for name, labels in (("first", ["a", "b", "c"]), ("second", ["c", "a"])):
        network = PairNetwork(checkpoint, labels)
        before = logits(network)
        add_adapter(network, 4, network.head)
        assert logits(network) == pytest.approx(before, abs=1e-6)
        disturb(network)
        network.save(tmp_path / name)
        checkpoint = str(tmp_path / name)
        assert logits(network) != pytest.approx(before, abs=0.05)
        assert logits(PairNetwork(checkpoint)) == pytest.approx(logits(network), abs=5e-3)


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("kind", ["bert", "deberta-v2"])
def test_remembered_frozen_layers_are_skipped_and_change_nothing(kind, on_disk, random_checkpoint, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_PRECISION", "float32")
    network = PairNetwork(random_checkpoint(kind), ["a", "b"])
    frozen = FrozenLayers(network, 0.5)
    frozen.remember(network.tokenizer.tokenize(PAIRS, 64), on_disk)
    disturb(network)
    expected = logits(network)
    network.layers[0].output.dense.weight.data.zero_()
    assert logits(network) != pytest.approx(expected, abs=5e-3)
    assert logits(network, frozen) == pytest.approx(expected, abs=5e-3)
