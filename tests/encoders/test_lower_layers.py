"""A checkpoint that is cut to its lowest layers."""

import numpy as np
import pytest
import torch

from pairsift.core.errors import PairsiftError
from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.checkpoints import ENCODER, checkpoint_folder, copy_checkpoint, fingerprint
from pairsift.encoders.networks import SentenceEncoder

CUT = f"{ENCODER}#layers=2"
TEXT = "The map freezes."


def vector(checkpoint):
    encoder = SentenceEncoder(str(checkpoint))
    return encoder(encoder.tokenizer.tokenize([TEXT], 32)).detach().cpu().numpy()[0]


def test_it_gives_the_whole_networks_state_after_those_layers():
    encoder = SentenceEncoder(ENCODER)
    inputs = encoder.source_tokenizer([TEXT], return_tensors="pt")
    states = encoder.transformer.cpu()(**inputs, output_hidden_states=True).hidden_states[2]
    expected = torch.nn.functional.normalize(states.mean(dim=1)).detach().numpy()[0]

    np.testing.assert_allclose(vector(CUT), expected, atol=1e-4)
    assert fingerprint(CUT) != fingerprint(ENCODER)


def test_a_copy_and_an_adapter_stay_cut(tmp_path):
    copy_checkpoint(CUT, tmp_path / "copy")
    for name, base in {"over_name": CUT, "over_folder": f"{checkpoint_folder(ENCODER)}#layers=2"}.items():
        encoder = SentenceEncoder(base)
        add_adapter(encoder, 2)
        encoder.save(tmp_path / name)

    expected = vector(CUT)
    for name in ("copy", "over_name", "over_folder"):
        np.testing.assert_allclose(vector(tmp_path / name), expected, atol=1e-4)


def test_more_layers_than_there_are_is_an_error():
    with pytest.raises(PairsiftError, match="only 6 layers"):
        SentenceEncoder(f"{ENCODER}#layers=7")
