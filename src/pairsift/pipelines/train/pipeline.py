"""`train_bilstm`, `train_bert` and `train_baselines`: one wiring, each for its own family of models."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.stages import TABLES
from pairsift.pipelines.train import nodes
from pairsift.pipelines.wiring import stage_pipeline, step


def create_pipeline(trainer: str) -> Pipeline:
    outputs = [TABLES[trainer], f"{trainer}_summary"]
    return stage_pipeline(trainer, step(nodes.fit_and_predict_folds, [f"{trainer}_plan", "augmented_pairs"], outputs))
