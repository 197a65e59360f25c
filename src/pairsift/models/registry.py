"""Each pair model's class by its name."""

from pairsift.core.tasks import Task
from pairsift.models import baselines
from pairsift.models.adapted import Adapted, Bundled
from pairsift.models.cascade import Cascade
from pairsift.models.cross_encoder import CrossEncoder
from pairsift.models.options import ModelName, ModelOptions
from pairsift.models.scorer import Scorer
from pairsift.models.sift import Sift

_WITHOUT_TORCH: dict[ModelName, type[Scorer]] = {
    "sift": Sift,
    "cascade": Cascade,
    "bundled": Bundled,
    "adapted": Adapted,
    "cross_encoder": CrossEncoder,
    "tfidf_cosine": baselines.TfidfCosine,
    "embedding_cosine": baselines.EmbeddingCosine,
    "text_a_only": baselines.TextAOnly,
    "text_b_only": baselines.TextBOnly,
    "tfidf_svm": baselines.TfidfSvm,
    "embedding_svm": baselines.EmbeddingSvm,
}


def new_scorer(name: ModelName, task: Task, labels: list[str], options: ModelOptions) -> Scorer:
    """An unfitted model."""
    scorer_class = _WITHOUT_TORCH[name] if name in _WITHOUT_TORCH else _with_torch()[name]
    return scorer_class(task, labels, options)


def _with_torch() -> dict[ModelName, type[Scorer]]:
    """Imported on demand, so that the other models never pay for torch."""
    from pairsift.models.bilstm import BiLstm
    from pairsift.models.contrastive import BiEncoder, Towers

    return {"bilstm": BiLstm, "towers": Towers, "bi_encoder": BiEncoder}
