"""Marks on the tokens that both texts of a pair hold, so that a network need not learn to find them.

A marked token gets segment 2 or 3 in place of 0 or 1, so a marked network is an ordinary one with four segments.
"""

from typing import Any

import numpy as np
import torch

from pairsift.encoders.tokens import SEGMENTS

MARK_SIZE = 1.5  # times the spread of the word embeddings


def has_marks(transformer: Any) -> bool:
    return getattr(transformer.config, "marks_shared_tokens", False)


def has_room_for_marks(transformer: Any) -> bool:
    """Whether a Hugging Face model has an embedding for each text of a pair, and no others."""
    embeddings = getattr(transformer.base_model, "embeddings", None)
    segments = getattr(embeddings, "token_type_embeddings", None)
    return segments is not None and segments.num_embeddings == SEGMENTS


@torch.no_grad()
def add_marks(transformer: Any) -> None:
    """Give a model the two marked segments, in place. Each is a plain segment plus one fixed vector."""
    embeddings = transformer.base_model.embeddings
    plain = embeddings.token_type_embeddings.weight
    # A saved adapter relies on getting the same vector again, and this generator's stream never changes.
    direction = torch.from_numpy(np.random.RandomState(0).standard_normal(plain.shape[1])).to(plain)
    mark = MARK_SIZE * transformer.get_input_embeddings().weight.std() * direction
    embeddings.token_type_embeddings = torch.nn.Embedding.from_pretrained(
        torch.cat([plain, plain + mark]), freeze=False
    )
    transformer.config.type_vocab_size = 2 * SEGMENTS
    transformer.config.marks_shared_tokens = True
