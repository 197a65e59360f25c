"""The pipelines that `kedro run --pipeline` knows."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.augment import pipeline as augment
from pairsift.pipelines.denoise import pipeline as denoise
from pairsift.pipelines.evaluate import pipeline as evaluate
from pairsift.pipelines.ingest import pipeline as ingest
from pairsift.pipelines.negative_sampling import pipeline as negative_sampling
from pairsift.pipelines.scan import pipeline as scan
from pairsift.pipelines.stages import TRAINERS
from pairsift.pipelines.train import pipeline as train


def register_pipelines() -> dict[str, Pipeline]:
    training = {
        "ingest": ingest.create_pipeline(),
        "negative_sampling": negative_sampling.create_pipeline(),
        "denoise": denoise.create_pipeline(),
        "augment": augment.create_pipeline(),
        **{trainer: train.create_pipeline(trainer) for trainer in TRAINERS},
        "evaluate": evaluate.create_pipeline(),
    }
    scans = {
        "stories": scan.create_stories(),
        "conflicts": scan.create_conflicts(),
        "duplicates": scan.create_duplicates(),
    }
    return {"__default__": Pipeline(training.values()), **training, **scans}
