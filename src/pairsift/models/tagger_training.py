"""Train the span tagger on reviews whose problems and actions are marked."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from pairsift.encoders.adapters import AdaptedLinear, add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import device, precision
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.encoders.token_encoder import TokenEncoder
from pairsift.encoders.tokens import Tokens
from pairsift.encoders.training import fit_network
from pairsift.encoders.words import Words, split_into_words
from pairsift.models.tagger import MAX_TOKENS, SpanTagger
from pairsift.models.tagger_decoding import OUTPUTS, PLACES, Bounds, WordScores, places
from pairsift.models.tagger_options import TaggerOptions
from pairsift.storage.cache import code_version

# Fresh weights must move much further than the adapters do, at the same learning rate.
HEAD_SCALE = 2.0
PLACE_SCALE = 10.0
WORD_LOSS_WEIGHT = 0.15  # a review has many words, and few choices
BOUNDS_LOSS_WEIGHT = 0.4  # labellers agree least on where a span ends
ACTION_LOSS_WEIGHT = 1.5  # the hardest of the decisions
OUTCOME_LOSS_WEIGHT = 0.7
HIDDEN_SHARE = 0.06  # of the tokens, so that it learns how stories are told and not these apps' words
NONE = range(1)  # the choice of position 0
IMPOSSIBLE = -1e4


class Story(NamedTuple):
    """A problem and its action, as positions of words. The action may be `NONE`."""

    problem: range
    action: range


class MarkedReview(NamedTuple):
    words: Words
    stories: list[Story]  # the chief one first


class _Network(nn.Module):
    def __init__(self, options: TaggerOptions) -> None:
        super().__init__()
        self.encoder = TokenEncoder(options.checkpoint)
        self.encoder.lighten()
        add_adapter(self.encoder, options.adapter_rank)
        for layer in self.encoder.modules():
            if isinstance(layer, AdaptedLinear):
                layer.frozen.to(precision())  # or every step would convert it
        self.head = nn.Linear(self.encoder.transformer.config.hidden_size, OUTPUTS, device=device())
        self.place_logits = nn.Parameter(torch.zeros(2, PLACES, device=device()))

    def forward(self, batch: list[Words]) -> Tensor:
        """The outputs for each word of each text, padded."""
        vectors = self.encoder([self._partly_hidden(words.tokens) for words in batch])
        first_tokens = _padded([words.first_token for words in batch])
        return self.head(HEAD_SCALE * vectors.take_along_dim(first_tokens.unsqueeze(-1), dim=1)).float()

    def _partly_hidden(self, tokens: Tokens) -> Tokens:
        ids = torch.tensor(tokens.ids)
        is_hidden = torch.rand(len(ids)) < HIDDEN_SHARE
        is_hidden[[0, -1]] = False  # the special tokens
        return tokens._replace(ids=ids.masked_fill(is_hidden, self.encoder.source_tokenizer.unk_token_id).tolist())


def fit_tagger(corpus: pd.DataFrame, options: TaggerOptions, seed: int) -> SpanTagger:
    """`corpus` has a row for each review and problem, the chief one first, with `review_id`, `text` and the offsets."""
    torch.manual_seed(seed)
    network = _Network(options)
    labels = [rows for _, rows in corpus.groupby("review_id", sort=False)]
    texts = [rows["text"].iloc[0] for rows in labels]
    words = split_into_words(texts, network.encoder.tokenizer, MAX_TOKENS)
    reviews = [_marked(*review) for review in zip(words, labels, strict=True)]

    def batch_loss(indices: np.ndarray) -> Tensor:
        batch = [reviews[index] for index in indices]
        outputs = network([review.words for review in batch])
        with torch.autocast(device().type, enabled=False):
            return _loss(outputs, PLACE_SCALE * network.place_logits, batch) / len(batch)

    lengths = np.array([len(review.words.tokens.ids) for review in reviews])
    code = code_version("models/tagger_training.py", "models/tagger_decoding.py")
    key = (fingerprint(options.checkpoint), options.adapter_rank, corpus, code)
    fit_network(network, lengths, batch_loss, None, options.schedule, seed, key)
    head = torch.vstack([network.head.bias, HEAD_SCALE * network.head.weight.T]).detach().cpu().numpy()
    place_logits = PLACE_SCALE * network.place_logits.detach().cpu().numpy()
    return SpanTagger(TrainedNetwork.of(network.encoder, "tokens", MAX_TOKENS), head, place_logits)


def _marked(words: Words, labels: pd.DataFrame) -> MarkedReview:
    stories = []
    for row in labels.itertuples():
        problem = range(0) if pd.isna(row.problem_start) else words.covering(row.problem_start, row.problem_end)
        action = range(0) if pd.isna(row.action_start) else words.covering(row.action_start, row.action_end)
        if problem:
            stories.append(Story(problem, action if action and not set(action) & set(problem) else NONE))
    return MarkedReview(words, stories)


def _loss(outputs: Tensor, place_logits: Tensor, batch: list[MarkedReview]) -> Tensor:
    """The sum over the reviews of the losses of every decision that decoding makes."""
    width = outputs.shape[1]
    is_present = _masks([[range(len(review.words.start))] for review in batch], width)
    scores = WordScores.of(outputs)
    in_problem = _masks([[story.problem for story in review.stories] for review in batch], width)
    in_action = _masks([[story.action for story in review.stories] for review in batch], width)
    in_main = _masks([[review.stories[0].problem if review.stories else NONE] for review in batch], width)

    loss = _choice_loss(scores.main, is_present, in_main)
    for logits, truth in ((scores.in_problem, in_problem), (scores.in_action, in_action)):
        word_losses = binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
        loss = loss + WORD_LOSS_WEIGHT * word_losses[is_present].sum()

    rows = [row for row, review in enumerate(batch) for _ in review.stories]
    if not rows:
        return loss
    stories = [story for review in batch for story in review.stories]
    told = [(batch[row].words, story) for row, story in zip(rows, stories, strict=True)]
    from_problem = _padded([places(words, story.problem) for words, story in told], width)
    from_action = _padded([places(words, story.action) for words, story in told], width)
    by_place = (place_logits[0][from_problem], place_logits[1][from_action])
    return loss + _story_loss(WordScores.of(outputs[rows]), by_place, is_present[rows], stories)


def _story_loss(
    scores: WordScores, by_place: tuple[Tensor, Tensor], is_present: Tensor, stories: list[Story]
) -> Tensor:
    """The losses of a problem's choice of action, its action's choice of outcome, and the bounds. A row is a story."""
    width = is_present.shape[1]
    in_problem = _masks([[story.problem] for story in stories], width)
    in_action = _masks([[story.action] for story in stories], width)
    has_action = torch.tensor([story.action != NONE for story in stories], device=device())
    action_logits = scores.action + _links(scores.query, in_problem, scores.key) + by_place[0]
    action_loss = _choice_loss(action_logits, is_present & ~in_problem, in_action)
    outcome_logits = scores.outcome + _links(scores.key, in_action, scores.query) + by_place[1]
    outcome_loss = _choice_loss(
        outcome_logits[has_action], (is_present & ~in_action)[has_action], in_problem[has_action]
    )
    link_loss = ACTION_LOSS_WEIGHT * action_loss + OUTCOME_LOSS_WEIGHT * outcome_loss

    problem_losses = _bounds_losses(scores.problem_bounds, is_present, [story.problem for story in stories])
    action_losses = _bounds_losses(scores.action_bounds, is_present, [story.action for story in stories])
    return link_loss + BOUNDS_LOSS_WEIGHT * (problem_losses.sum() + action_losses[has_action].sum())


def _links(asking: Tensor, in_span: Tensor, answering: Tensor) -> Tensor:
    """How well each word's vector answers the mean of a span's."""
    mean = (asking * in_span.unsqueeze(-1)).sum(dim=1) / in_span.sum(dim=1, keepdim=True)
    return torch.einsum("swd,sd->sw", answering, mean)


def _choice_loss(logits: Tensor, is_allowed: Tensor, is_right: Tensor) -> Tensor:
    """Any of the right positions will do, so the network learns for itself which word stands for a span."""
    allowed = logits.masked_fill(~is_allowed, IMPOSSIBLE).logsumexp(dim=1)
    right = logits.masked_fill(~is_right, IMPOSSIBLE).logsumexp(dim=1)
    return (allowed - right).sum()


def _bounds_losses(bounds: Bounds, is_present: Tensor, spans: list[range]) -> Tensor:
    """For each span, the loss of growing it from a random one of its words."""
    firsts = torch.tensor([span[0] for span in spans], device=device())
    lasts = torch.tensor([span[-1] for span in spans], device=device())
    anchors = firsts + (torch.rand(len(spans), device=device()) * (lasts + 1 - firsts)).long()
    from_anchor = torch.arange(is_present.shape[1], device=device()) - anchors.unsqueeze(1)
    as_first, as_last = bounds.of_span()
    first_losses = cross_entropy(as_first.masked_fill(from_anchor > 0, IMPOSSIBLE), firsts, reduction="none")
    is_too_early = (from_anchor < 0) | ~is_present
    return first_losses + cross_entropy(as_last.masked_fill(is_too_early, IMPOSSIBLE), lasts, reduction="none")


def _masks(spans_of_rows: list[list[range]], width: int) -> Tensor:
    masks = np.zeros((len(spans_of_rows), width), bool)
    for mask, spans in zip(masks, spans_of_rows, strict=True):
        for span in spans:
            mask[span] = True
    return torch.from_numpy(masks).to(device())


def _padded(rows: list[np.ndarray], width: int = 0) -> Tensor:
    matrix = pad_sequence([torch.from_numpy(row) for row in rows], batch_first=True)
    return nn.functional.pad(matrix, (0, max(0, width - matrix.shape[1]))).to(device())
