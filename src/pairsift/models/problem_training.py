"""Train the problem encoder. A large teacher learns to put each wording of a problem near the vector of its name, and
the two networks that are saved learn to imitate the teacher.

The names' vectors come from the untuned teacher and never move. The space therefore keeps its meaning for kinds of
app that the corpus lacks, and two spellings of one name do not pull against each other.
"""

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from pairsift.encoders.networks import SentenceEncoder
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.encoders.training import run_network
from pairsift.features.neighbours import unit
from pairsift.models.problem_encoder import KINDS, MAX_TOKENS, ProblemEncoder, ProjectedNetwork, alone, as_action
from pairsift.models.problem_examples import UNSPECIFIC, english_examples, multilingual_examples, spans, usual_inputs
from pairsift.models.problem_network import Examples, ProblemNetwork, fit_problem_network
from pairsift.models.problem_options import ProblemEncoderOptions

MOST_DIMENSIONS = 384
WORDINGS_WEIGHT = 0.3  # of a name's wordings in its target, beside the name itself
KIND_WEIGHTS = [1.0, 2.0, 4.0]  # the corpus is nearly all specific complaints
FROZEN_SHARE = 1 / 3  # of the multilingual layers: the lowest align the languages, and most examples are English


def fit_problem_encoder(
    corpus: pd.DataFrame, unnamed: pd.DataFrame, options: ProblemEncoderOptions, seed: int
) -> ProblemEncoder:
    """`corpus` is as `read_review_corpus` gives it. `unnamed` has more English rows, with spans and no names."""
    corpus = corpus.reset_index(drop=True)
    in_english = corpus[corpus["language"] == "en"]
    rng = np.random.default_rng(seed)
    name_vectors = _name_vectors(corpus, options.teacher.checkpoint)
    specific = name_vectors.drop(UNSPECIFIC, errors="ignore")
    landmarks = specific.to_numpy()

    named = english_examples(in_english, rng)
    examples = Examples(named["input"].tolist(), name_vectors.loc[named["name"]].to_numpy(), _kinds(named))
    teacher = fit_problem_network(examples, landmarks, options.teacher, seed)
    kind_head = _as_array(teacher.kind_head)

    further = english_examples(unnamed.assign(name=""), rng)["input"]
    inputs = sorted({*named["input"], *further, *map(alone, specific.index)})
    examples = _as_taught(inputs, teacher, kind_head)
    english = fit_problem_network(examples, landmarks, options.english, seed, kind_head)

    examples = _whole_reviews(corpus, teacher, name_vectors, rng)
    multilingual = fit_problem_network(examples, landmarks, options.multilingual, seed, kind_head, FROZEN_SHARE)
    action_head = _fit_action_head(in_english, english, rng)
    return ProblemEncoder(_frozen(english), _frozen(multilingual), kind_head, action_head, specific.index.tolist())


def _name_vectors(corpus: pd.DataFrame, checkpoint: str) -> pd.DataFrame:
    """A unit vector for each name, drawn a little towards the wordings that bear it."""
    encoder = SentenceEncoder(checkpoint)

    def embed(texts: list[str]) -> np.ndarray:
        return run_network(encoder, encoder.tokenizer.tokenize(texts, MAX_TOKENS))

    names = sorted(corpus["name"].unique())
    problems = spans(corpus, "problem")
    wordings = _mean_by_name(pd.DataFrame(embed(problems.tolist()), index=problems.index), corpus)
    vectors = unit(embed(names) + WORDINGS_WEIGHT * wordings.reindex(names, fill_value=0).to_numpy())
    _, _, directions = np.linalg.svd(vectors, full_matrices=False)
    return pd.DataFrame(unit(vectors @ directions[:MOST_DIMENSIONS].T).astype(np.float32), index=names)


def _mean_by_name(vectors: pd.DataFrame, corpus: pd.DataFrame) -> pd.DataFrame:
    means = vectors.groupby(corpus["name"]).mean()
    return pd.DataFrame(unit(means.to_numpy()), index=means.index)


def _kinds(examples: pd.DataFrame) -> np.ndarray:
    positions = [KINDS.index(name if name in UNSPECIFIC else "specific") for name in examples["name"]]
    return np.diag(KIND_WEIGHTS)[positions]


def _as_taught(inputs: list[str], teacher: ProblemNetwork, kind_head: np.ndarray) -> Examples:
    vectors = teacher.vectors(inputs)
    return Examples(inputs, vectors, softmax(kind_head[0] + vectors @ kind_head[1:], axis=1))


def _whole_reviews(
    corpus: pd.DataFrame, teacher: ProblemNetwork, name_vectors: pd.DataFrame, rng: np.random.Generator
) -> Examples:
    """A whole review should land where the teacher puts its chief problem, and that problem's other wordings."""
    in_english = corpus[corpus["language"] == "en"]
    taught = pd.DataFrame(teacher.vectors(usual_inputs(in_english).tolist()), index=in_english.index)
    reviews = multilingual_examples(corpus, rng)
    typical = _mean_by_name(taught, corpus).combine_first(name_vectors).loc[reviews["name"]].to_numpy()
    own = taught.reindex(reviews.index, fill_value=0).to_numpy()  # a review in another language has none
    return Examples(reviews["input"].tolist(), unit(typical + own).astype(np.float32), _kinds(reviews))


def _fit_action_head(corpus: pd.DataFrame, english: ProblemNetwork, rng: np.random.Generator) -> np.ndarray:
    """Tell each action's own problem from one drawn at random in the same app, by their cosine."""
    specific = corpus[~corpus["name"].isin(UNSPECIFIC)]
    problems = pd.DataFrame(english.vectors(usual_inputs(specific).tolist()), index=specific.index)
    actions = spans(specific, "action")
    strangers = specific.index.to_series().groupby(specific["app"]).transform(rng.permutation)
    action_vectors = english.vectors(actions.map(as_action).tolist())
    own = (action_vectors * problems.loc[actions.index].to_numpy()).sum(axis=1)
    other = (action_vectors * problems.loc[strangers[actions.index]].to_numpy()).sum(axis=1)
    cosines = np.concatenate([own, other]).reshape(-1, 1)
    model = LogisticRegression().fit(cosines, np.repeat([True, False], len(actions)))
    return np.append(model.intercept_, model.coef_).astype(np.float32)


def _frozen(network: ProblemNetwork) -> ProjectedNetwork:
    return ProjectedNetwork(TrainedNetwork.of(network.encoder, "encoder", MAX_TOKENS), _as_array(network.projection))


def _as_array(weights: Tensor) -> np.ndarray:
    return weights.detach().cpu().numpy()
