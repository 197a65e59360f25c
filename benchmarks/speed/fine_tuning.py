"""The cross-encoder against `transformers.Trainer`, on the same checkpoint and rows."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers

from benchmarks.speed.common import Row, prepare
from benchmarks.speed.folds import classes, labels_of, miniature, part, requirement_fold
from benchmarks.speed.learning import Fit, compare_fits, our_fit, peer_fit, shortest_fit
from pairsift.core.pairs import text_pairs
from pairsift.encoders.checkpoints import ENCODER, LARGE_ENCODER, checkpoint_folder
from pairsift.encoders.hardware import device, precision
from pairsift.models.options import CrossEncoderOptions

OURS = CrossEncoderOptions()
METRIC = "macro_f1"
TRAINER_EPOCHS = 3  # its default
TUNED_ARGUMENTS = {
    "bf16": precision() == torch.bfloat16,
    "train_sampling_strategy": "group_by_length",
    "per_device_train_batch_size": OURS.batch_size,
    "learning_rate": OURS.learning_rate,
}


def fine_tune(data: Path) -> Iterator[Row]:
    yield from _time_to_f1("fine-tune to the same F1", requirement_fold(data, "CDN", 3600), ENCODER, target=10)


def fine_tune_on_gpu(data: Path) -> Iterator[Row]:
    """The checkpoint has the size of BERT-base."""
    yield from _time_to_f1("fine-tune on a GPU", requirement_fold(data, "CDN", 10_000), LARGE_ENCODER, target=5)


def trainer_fit(fold: pd.DataFrame, checkpoint: str, epochs: int, **arguments: object) -> Fit:
    """`arguments` are those of `transformers.TrainingArguments`."""
    folder = checkpoint_folder(checkpoint)

    def train(scratch: str) -> Callable[[str], np.ndarray]:
        transformers.set_seed(0)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, num_labels=len(labels_of(fold)), dtype=torch.float32
        )

        def dataset(split: str) -> list[dict]:
            encoded = tokenizer(text_pairs(part(fold, split)), truncation=True, max_length=OURS.max_tokens)
            return pd.DataFrame({**encoded, "labels": classes(fold, split)}).to_dict("records")

        settings = transformers.TrainingArguments(
            scratch,
            num_train_epochs=epochs,
            use_cpu=device().type == "cpu",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            **arguments,
        )
        trainer = transformers.Trainer(network, settings, train_dataset=dataset("train"), processing_class=tokenizer)
        trainer.train()
        trainer.args.train_sampling_strategy = "random"  # or it would also reorder the rows that it predicts
        return lambda split: trainer.predict(dataset(split)).predictions

    with tempfile.TemporaryDirectory() as scratch:
        return peer_fit(fold, epochs, lambda: train(scratch))


def _time_to_f1(work: str, fold: pd.DataFrame, checkpoint: str, target: float) -> Iterator[Row]:
    """`Trainer` at its defaults sets the F1 that the other two must match."""

    def tuned_fit(epochs: int) -> Fit:
        return trainer_fit(fold, checkpoint, epochs, **TUNED_ARGUMENTS)

    def own_fit(epochs: int) -> Fit:
        return our_fit("cross_encoder", fold, checkpoint=checkpoint, epochs=epochs)

    _warm_up(miniature(fold), checkpoint)
    plain = trainer_fit(fold, checkpoint, TRAINER_EPOCHS)
    tuned = shortest_fit(tuned_fit, plain, fold, METRIC)
    ours = shortest_fit(own_fit, plain, fold, METRIC)
    for peer_name, peer, least_ratio in [("Trainer", plain, target), ("a tuned Trainer", tuned, 2)]:
        quality = compare_fits(fold, ours, peer, METRIC)
        note = f"epochs: {ours.epochs} against {peer.epochs}"
        yield Row(f"{work}: {peer_name}", least_ratio, ours.seconds, peer.seconds, quality, note)


def _warm_up(few_rows: pd.DataFrame, checkpoint: str) -> None:
    """Import what both sides need. Each later fit of ours still pays for converting its own network."""
    prepare(checkpoint)
    trainer_fit(few_rows, checkpoint, epochs=1)
    our_fit("cross_encoder", few_rows, checkpoint=checkpoint, epochs=1)
