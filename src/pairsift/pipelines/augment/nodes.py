"""Nodes of `augment`."""

import logging
from collections import Counter

import pandas as pd

from pairsift.augmentation.cases import AugmentOptions, Variant, augment_rows, texts_to_alter
from pairsift.core.schema import FINAL_FOLD, count_rows, pair_table
from pairsift.core.tasks import TASKS, TaskName
from pairsift.denoising.options import DenoiseOptions
from pairsift.llm.options import LlmOptions
from pairsift.llm.usage import UsageSummary
from pairsift.pipelines.denoise.nodes import denoise_folds
from pairsift.pipelines.summaries import DenoiseSummary
from pairsift.runs.records import Summary
from pairsift.runs.selection import ModelSelection

log = logging.getLogger(__name__)


def add_copies(
    pairs: pd.DataFrame, task: TaskName, options: AugmentOptions, export: bool, seed: int, llm: LlmOptions
) -> tuple[pd.DataFrame, Summary, UsageSummary]:
    """The table with altered copies of its training rows, counts of the variants, and any language model's usage."""
    if not options.enabled:
        return pairs, {}, {}
    from pairsift.augmentation.methods import PARAPHRASING_METHODS, generate

    training = pairs[pairs["split"] == "train"]
    if not export:
        training = training[training["fold"] != FINAL_FOLD]
    negative = TASKS[task].negative
    paraphrases, usage = None, None
    if llm.model and options.method in PARAPHRASING_METHODS:
        from pairsift.augmentation.language_model import fetch_paraphrases

        paraphrases, usage = fetch_paraphrases(texts_to_alter(training, negative, options), options, llm)
    counts: Counter[str] = Counter()

    def variants_of(texts: list[str]) -> list[list[Variant]]:
        made = generate(texts, options, seed, requirements=task == "conflicts", paraphrases=paraphrases)
        counts.update(made.counts)
        by_text = zip(made.texts, made.methods, strict=True)
        return [list(zip(variants, methods, strict=True)) for variants, methods in by_text]

    copies = [augment_rows(rows, negative, options, variants_of, seed) for _, rows in training.groupby("fold")]
    log.info("Added %d copies of training rows over all folds", sum(map(len, copies)))
    return pair_table(pairs, *copies), {"figures": {"augment": dict(counts)}}, usage.summary() if usage else {}


def denoise_afterwards(
    pairs: pd.DataFrame,
    doubtful: pd.DataFrame,
    earlier: DenoiseSummary,
    task: TaskName,
    options: DenoiseOptions,
    denoiser: ModelSelection,
    export: bool,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame, DenoiseSummary]:
    """Confident learning, if it is set to come after augmentation. Otherwise what it found earlier stands."""
    if options.enabled and options.when == "after":
        return denoise_folds(pairs, TASKS[task], options, denoiser, export, seed)
    summary: DenoiseSummary = {"rows": count_rows(pairs)}
    if "findings" in earlier:
        summary["findings"] = earlier["findings"]
    return pairs, doubtful, summary
