"""Train a span tagger: a large teacher on the labels, and a small student on those and on the teacher's tags."""

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from torch import Tensor, nn

from pairsift.encoders.adapters import AdaptedLinear, add_adapter
from pairsift.encoders.batching import pad, padded_batches
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import autocast, device, precision, tokens_per_batch
from pairsift.encoders.options import Tuning
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.encoders.runtime import thread_count
from pairsift.encoders.token_encoder import TokenEncoder
from pairsift.encoders.training import fit_network
from pairsift.encoders.words import Words, split_into_words
from pairsift.models.tagger import MAX_TOKENS, SpanTagger
from pairsift.models.tagger_decoding import OUTPUTS, PLACES, TaggedProblem, decode_all
from pairsift.models.tagger_examples import marked, tags_by_review
from pairsift.models.tagger_loss import tagging_loss
from pairsift.storage.cache import code_version

# Fresh weights must move much further than the adapters do, at the same learning rate.
HEAD_INPUT_LENGTH = 12.0
PLACE_SCALE = 10.0
EXAMPLE = "When I open the app, it crashes."
HIDDEN_SHARE = 0.06  # of the tokens, so that it learns how stories are told and not these apps' words


class TaggingNetwork(nn.Module):
    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self.encoder = TokenEncoder(tuning.checkpoint)
        with torch.no_grad():  # the vectors of one checkpoint are five times as long as another's
            vectors = self.encoder(self.encoder.tokenizer.tokenize([EXAMPLE], MAX_TOKENS))
        self.head_scale = round(HEAD_INPUT_LENGTH / vectors.norm(dim=-1).median().item(), 2)
        self.encoder.lighten()
        add_adapter(self.encoder, tuning.adapter_rank)
        for layer in self.encoder.modules():
            if isinstance(layer, AdaptedLinear):
                layer.frozen.to(precision())  # or every step would convert it
        self.head = nn.Linear(self.encoder.transformer.config.hidden_size, OUTPUTS, device=device())
        self.place_weights = nn.Parameter(torch.zeros(2, PLACES, device=device()))

    @property
    def place_logits(self) -> Tensor:
        return PLACE_SCALE * self.place_weights

    def forward(self, batch: list[Words]) -> Tensor:
        """The outputs for each word of each text, padded."""
        inputs = self.encoder.inputs([words.tokens for words in batch])
        if self.training:
            inputs["input_ids"] = self._partly_hidden(inputs["input_ids"])
        vectors = self.encoder.outputs(inputs)
        first_tokens = torch.tensor(pad([words.first_token for words in batch], filler=0), device=device())
        return self.head(self.head_scale * vectors.take_along_dim(first_tokens.unsqueeze(-1), dim=1)).float()

    def _partly_hidden(self, ids: Tensor) -> Tensor:
        tokenizer = self.encoder.source_tokenizer
        is_special = torch.isin(ids, torch.tensor(tokenizer.all_special_ids, device=device()))
        is_hidden = (torch.rand(ids.shape, device=device()) < HIDDEN_SHARE) & ~is_special
        return ids.masked_fill(is_hidden, tokenizer.unk_token_id)


def fit_tagging_network(tags: pd.DataFrame, tuning: Tuning, seed: int) -> TaggingNetwork:
    """`tags` has `review_id`, `text` and the fields of `TaggedProblem`."""
    torch.manual_seed(seed)
    network = TaggingNetwork(tuning)
    texts, tags_of_reviews = tags_by_review(tags)
    words = split_into_words(texts, network.encoder.tokenizer, MAX_TOKENS)
    reviews = list(map(marked, words, tags_of_reviews))

    def batch_loss(indices: np.ndarray) -> Tensor:
        batch = [reviews[index] for index in indices]
        outputs = network([review.words for review in batch])
        with torch.autocast(device().type, enabled=False):
            return tagging_loss(outputs, network.place_logits, batch) / len(batch)

    lengths = np.array([len(review.words.tokens.ids) for review in reviews])
    code = code_version(*(f"models/tagger_{part}.py" for part in ("decoding", "examples", "loss", "training")))
    key = (fingerprint(tuning.checkpoint), tuning.adapter_rank, tags, code)
    fit_network(network, lengths, batch_loss, None, tuning.schedule, seed, key)
    return network.eval()


def as_span_tagger(network: TaggingNetwork) -> SpanTagger:
    """The network as it is saved, and run in a scan."""
    head = torch.vstack([network.head.bias, network.head_scale * network.head.weight.T]).detach().cpu().numpy()
    place_logits = network.place_logits.detach().cpu().numpy()
    return SpanTagger(TrainedNetwork.of(network.encoder, "tokens", MAX_TOKENS), head, place_logits)


def teach(network: TaggingNetwork, reviews: pd.DataFrame) -> pd.DataFrame:
    """`review_id`, `text` and the fields of `TaggedProblem`, for each possible problem of each of `reviews`.

    The teacher stays in torch, since it is too large to tag many reviews without the GPU that trained it.
    """
    words = split_into_words(reviews["text"].tolist(), network.encoder.tokenizer, MAX_TOKENS)
    batches = list(padded_batches([len(row.tokens.ids) for row in words], tokens_per_batch()))
    place_logits = network.place_logits.detach().cpu().numpy()

    def decoding(indices: np.ndarray) -> tuple:
        batch = [words[index] for index in indices]
        with torch.no_grad(), autocast():
            return delayed(decode_all)(batch, network(batch).cpu().numpy(), place_logits)

    decoded = Parallel(thread_count(), max_nbytes=None)(map(decoding, batches))
    tags_of_reviews = [tags for batch in decoded for tags in batch]
    rows = np.repeat(np.concatenate(batches), [len(tags) for tags in tags_of_reviews])
    table = pd.DataFrame([tag for tags in tags_of_reviews for tag in tags], reviews.index[rows], TaggedProblem._fields)
    return reviews[["review_id", "text"]].join(table, how="inner").reset_index(drop=True)
