"""Train the problem encoder: each wording of a problem must land near the vector of that problem's name.

The names' vectors come from the untuned checkpoint and never move. The space therefore keeps its meaning for kinds of
app that the corpus lacks, and two spellings of one name do not pull against each other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.frozen import FrozenLayers
from pairsift.encoders.hardware import device
from pairsift.encoders.networks import SentenceEncoder
from pairsift.encoders.options import Schedule
from pairsift.encoders.pretrained import FrozenNetwork, TrainedNetwork, embed
from pairsift.encoders.training import fit_network, run_network
from pairsift.features.neighbours import unit
from pairsift.models.problem_encoder import KINDS, MAX_TOKENS, ProblemEncoder, as_action
from pairsift.models.problem_examples import UNSPECIFIC, english_examples, multilingual_examples, spans, usual_inputs
from pairsift.models.problem_options import ProblemEncoderOptions
from pairsift.storage.cache import code_version

TEMPERATURE = 0.07
WORDINGS_WEIGHT = 0.3  # of a name's wordings in its target, beside the name itself
KIND_SCALE = 20.0  # unit vectors are too short for a fresh head to learn from in a few epochs
KIND_WEIGHTS = [1.0, 2.0, 4.0]  # the corpus is nearly all specific complaints
FROZEN_SHARE = 1 / 3  # of the multilingual layers: the lowest align the languages, and most examples are English
ROWS_TO_START_PROJECTION = 3000
PROJECTION_SCALE = 0.1  # so that the projection moves more slowly than the adapters
Loss = Callable[[Tensor, np.ndarray], Tensor]  # of a batch's vectors and its rows' positions


@dataclass(frozen=True)
class _Targets:
    """Where each example should land, and the vectors of all the names, against which that is judged."""

    vectors: Tensor
    kinds: Tensor
    names: Tensor

    @classmethod
    def of(cls, examples: pd.DataFrame, vectors: np.ndarray, names: pd.DataFrame) -> Self:
        kinds = [KINDS.index(name) if name in UNSPECIFIC else 0 for name in examples["name"]]
        arrays = (vectors, np.array(kinds), names.drop(UNSPECIFIC, errors="ignore").to_numpy())
        return cls(*(torch.tensor(array, device=device()) for array in arrays))

    def loss(self, vectors: Tensor, kind_logits: Tensor, batch: np.ndarray) -> Tensor:
        """A vector should point at its target, find the same names alike as its target does, and show its kind."""
        targets, kinds = self.vectors[batch], self.kinds[batch]
        wanted = (targets @ self.names.T / TEMPERATURE).softmax(dim=1)
        name_loss = cross_entropy(vectors @ self.names.T / TEMPERATURE, wanted, reduction="none")
        distance = 1 - (vectors * targets).sum(dim=1)
        kind_loss = cross_entropy(kind_logits, kinds, torch.tensor(KIND_WEIGHTS, device=device()))
        return ((name_loss + distance) * (kinds == 0)).mean() + kind_loss


def fit_problem_encoder(corpus: pd.DataFrame, options: ProblemEncoderOptions, seed: int) -> ProblemEncoder:
    """`corpus` is as `read_review_corpus` gives it."""
    corpus = corpus.reset_index(drop=True)
    in_english = corpus[corpus["language"] == "en"]
    names = _name_vectors(corpus, options.checkpoint)
    english, kind_head = _tune_english(in_english, names, options, seed)
    vectors = pd.DataFrame(english.run(usual_inputs(in_english)), index=in_english.index)
    multilingual, projection = _tune_imitator(corpus, vectors, names, kind_head, options, seed)
    action_head = _fit_action_head(in_english, vectors, english, seed)
    return ProblemEncoder(english, multilingual, projection, kind_head, action_head)


def _name_vectors(corpus: pd.DataFrame, checkpoint: str) -> pd.DataFrame:
    """A unit vector for each name, drawn a little towards the wordings that bear it."""
    names = sorted(corpus["name"].unique())
    problems = spans(corpus, "problem")
    wordings = _mean_by_name(pd.DataFrame(embed(problems, checkpoint), index=problems.index), corpus)
    vectors = embed(names, checkpoint) + WORDINGS_WEIGHT * wordings.reindex(names, fill_value=0).to_numpy()
    return pd.DataFrame(unit(vectors).astype(np.float32), index=names)


def _mean_by_name(vectors: pd.DataFrame, corpus: pd.DataFrame) -> pd.DataFrame:
    means = vectors.groupby(corpus["name"]).mean()
    return pd.DataFrame(unit(means.to_numpy()), index=means.index)


def _tune_english(
    corpus: pd.DataFrame, names: pd.DataFrame, options: ProblemEncoderOptions, seed: int
) -> tuple[FrozenNetwork, np.ndarray]:
    """The tuned network, and the head that tells `KINDS` apart."""
    torch.manual_seed(seed)
    examples = english_examples(corpus, np.random.default_rng(seed))
    targets = _Targets.of(examples, names.loc[examples["name"]].to_numpy(), names)
    encoder = SentenceEncoder(options.checkpoint)
    kind_head = nn.Linear(names.shape[1], len(KINDS), device=device())

    def loss(vectors: Tensor, batch: np.ndarray) -> Tensor:
        return targets.loss(vectors, kind_head(KIND_SCALE * vectors), batch)

    network = _tune(encoder, kind_head, examples, loss, options, options.adapter_rank, seed)
    return network, _as_array(kind_head.bias, KIND_SCALE * kind_head.weight.T)


def _tune_imitator(
    corpus: pd.DataFrame,
    english_vectors: pd.DataFrame,
    names: pd.DataFrame,
    kind_head: np.ndarray,
    options: ProblemEncoderOptions,
    seed: int,
) -> tuple[FrozenNetwork, np.ndarray]:
    """The multilingual network and its projection, which put a whole review where the English one puts its problem."""
    torch.manual_seed(seed)
    examples = multilingual_examples(corpus, np.random.default_rng(seed))
    typical = _mean_by_name(english_vectors, corpus).combine_first(names).loc[examples["name"]].to_numpy()
    own = english_vectors.reindex(examples.index, fill_value=0).to_numpy()  # a review in another language has none
    wanted = unit(typical + own).astype(np.float32)
    targets = _Targets.of(examples, wanted, names)

    encoder = SentenceEncoder(options.multilingual_checkpoint)
    first = torch.tensor(_first_projection(encoder, examples, wanted, seed), device=device())
    change = nn.ParameterList([torch.zeros_like(first)])
    head = torch.tensor(kind_head, device=device())

    def loss(vectors: Tensor, batch: np.ndarray) -> Tensor:
        projection = first + PROJECTION_SCALE * change[0]
        projected = normalize(projection[0] + vectors @ projection[1:], dim=1)
        return targets.loss(projected, head[0] + projected @ head[1:], batch)

    FrozenLayers(encoder, FROZEN_SHARE)
    gentler = {"epochs": options.multilingual_epochs, "learning_rate": options.learning_rate / 2}
    network = _tune(encoder, change, examples, loss, options.model_copy(update=gentler), options.adapter_rank, seed)
    return network, _as_array(first + PROJECTION_SCALE * change[0])


def _first_projection(encoder: SentenceEncoder, examples: pd.DataFrame, wanted: np.ndarray, seed: int) -> np.ndarray:
    """The two checkpoints' spaces are unrelated, so training starts from the best linear map between them."""
    rows = np.random.default_rng(seed).permutation(len(examples))[:ROWS_TO_START_PROJECTION]
    untuned = run_network(encoder, encoder.tokenizer.tokenize(examples["input"].iloc[rows].tolist(), MAX_TOKENS))
    ridge = Ridge(alpha=0.3).fit(untuned, wanted[rows])
    return np.vstack([ridge.intercept_, ridge.coef_.T]).astype(np.float32)


def _tune(
    encoder: SentenceEncoder,
    head: nn.Module,
    examples: pd.DataFrame,
    loss: Loss,
    schedule: Schedule,
    rank: int,
    seed: int,
) -> TrainedNetwork:
    """Train an adapter on `encoder`, and `head` with it."""
    encoder.lighten()
    add_adapter(encoder, rank)
    tokens = encoder.tokenizer.tokenize(examples["input"].tolist(), MAX_TOKENS)

    def batch_loss(batch: np.ndarray) -> Tensor:
        vectors = encoder([tokens[index] for index in batch])
        with torch.autocast(device().type, enabled=False):
            return loss(vectors, batch)

    lengths = np.array([len(row.ids) for row in tokens])
    key = (fingerprint(encoder.checkpoint), examples, code_version("models/problem_training.py"))
    fit_network(nn.ModuleList([encoder, head]), lengths, batch_loss, None, schedule, seed, key)
    return TrainedNetwork.of(encoder, "encoder", MAX_TOKENS)


def _fit_action_head(corpus: pd.DataFrame, vectors: pd.DataFrame, english: FrozenNetwork, seed: int) -> np.ndarray:
    """Tell each action's own problem from one drawn at random in the same app, by their cosine."""
    specific = corpus[~corpus["name"].isin(UNSPECIFIC)]
    actions = spans(specific, "action")
    rng = np.random.default_rng(seed)
    strangers = specific.index.to_series().groupby(specific["app"]).transform(rng.permutation)
    action_vectors = english.run(actions.map(as_action))
    own = (action_vectors * vectors.loc[actions.index].to_numpy()).sum(axis=1)
    other = (action_vectors * vectors.loc[strangers[actions.index]].to_numpy()).sum(axis=1)
    cosines = np.concatenate([own, other]).reshape(-1, 1)
    model = LogisticRegression().fit(cosines, np.repeat([True, False], len(actions)))
    return np.append(model.intercept_, model.coef_).astype(np.float32)


def _as_array(*rows: Tensor) -> np.ndarray:
    return torch.vstack(rows).detach().cpu().numpy()
