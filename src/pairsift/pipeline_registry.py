"""The pipelines that `kedro run --pipelines` knows."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.augment import pipeline as augment
from pairsift.pipelines.conflicts import pipeline as conflicts
from pairsift.pipelines.denoise import pipeline as denoise
from pairsift.pipelines.duplicates import pipeline as duplicates
from pairsift.pipelines.evaluate import pipeline as evaluate
from pairsift.pipelines.ingest import pipeline as ingest
from pairsift.pipelines.negative_sampling import pipeline as negative_sampling
from pairsift.pipelines.stories import pipeline as stories
from pairsift.pipelines.train import pipeline as train
from pairsift.pipelines.train_events import pipeline as train_events
from pairsift.pipelines.train_judge import pipeline as train_judge
from pairsift.pipelines.train_marks import pipeline as train_marks
from pairsift.pipelines.train_problems import pipeline as train_problems
from pairsift.pipelines.train_ranker import pipeline as train_ranker
from pairsift.pipelines.train_tagger import pipeline as train_tagger


def register_pipelines() -> dict[str, Pipeline]:
    """Each stage of training, the whole chain as the default, the bundled models' trainers, and the three scans."""
    training = {
        "ingest": ingest.create_pipeline(),
        "negative_sampling": negative_sampling.create_pipeline(),
        "denoise": denoise.create_pipeline(),
        "augment": augment.create_pipeline(),
        "train_bilstm": train.create_pipeline("bilstm"),
        "train_bert": train.create_pipeline("bert"),
        "train_baselines": train.create_pipeline("baselines"),
        "evaluate": evaluate.create_pipeline(),
    }
    chain = Pipeline(training.values())
    return {
        "__default__": chain,
        **training,
        "train_judge": train_judge.create_pipeline(chain),
        "train_marks": train_marks.create_pipeline(),
        "train_tagger": train_tagger.create_pipeline(),
        "train_events": train_events.create_pipeline(),
        "train_ranker": train_ranker.create_pipeline(),
        "train_problems": train_problems.create_pipeline(),
        "stories": stories.create_pipeline(),
        "conflicts": conflicts.create_pipeline(),
        "duplicates": duplicates.create_pipeline(),
    }
