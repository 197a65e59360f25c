import pytest
import torch
from transformers import AutoModelForSequenceClassification

from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.first_token import attend_from_first_token
from pairsift.encoders.networks import PairNetwork
from pairsift.encoders.runtime import load_runtime

PAIRS = [("the door locks", "the red door"), ("tickets cost money at night", "it opens")]
LABELS = ["a", "b"]


def segments(network):
    return network.tokenizer.tokenize(PAIRS, 64)[0].segments


@pytest.mark.parametrize("adapter", [False, True])
def test_marks_on_shared_tokens_survive_saving(adapter, random_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_PRECISION", "float32")
    network = PairNetwork(random_checkpoint(), LABELS, mark_shared_tokens=True)
    # [CLS] the door locks [SEP] the red door [SEP]
    assert segments(network) == [0, 2, 2, 0, 2, 3, 1, 3, 3]
    if adapter:
        add_adapter(network, 4, network.head)
    network.save(tmp_path / "saved")
    expected = network(network.tokenizer.tokenize(PAIRS, 64)).detach().cpu().numpy()
    assert load_runtime(str(tmp_path / "saved"), "classifier").run(PAIRS, 64) == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("settings", [{"loader": AutoModelForSequenceClassification}, {"kind": "deberta-v2"}])
def test_a_checkpoint_with_a_head_or_without_segments_gets_no_marks(settings, random_checkpoint):
    network = PairNetwork(random_checkpoint(**settings), LABELS, mark_shared_tokens=True)
    assert segments(network) == [0, 0, 0, 0, 0, 1, 1, 1, 1]


def test_attention_from_the_first_token_gives_transformers_logits_and_gradients(random_checkpoint):
    checkpoint = random_checkpoint(loader=AutoModelForSequenceClassification)
    network = PairNetwork(checkpoint)
    attend_from_first_token(network.transformer)
    plain = AutoModelForSequenceClassification.from_pretrained(checkpoint).to(network.transformer.device)
    inputs = network.inputs(network.tokenizer.tokenize(PAIRS, 64))

    def logits_and_gradients(model):
        torch.manual_seed(0)
        for name, weight in model.named_parameters():
            if name.endswith("bias"):  # they start at zero, which would hide a mistake
                weight.data.normal_(std=0.2)
        logits = model(**inputs).logits
        return logits, torch.autograd.grad(logits[:, 0].sum(), list(model.parameters()), materialize_grads=True)

    ours, expected = logits_and_gradients(network.transformer), logits_and_gradients(plain)
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=1e-3)
