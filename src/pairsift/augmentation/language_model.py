"""Paraphrases from a language model that the user names. They pass the same guards as a checkpoint's."""

from collections.abc import Iterable

from pairsift.augmentation.options import AugmenterOptions
from pairsift.augmentation.rewriting import sentence_spans
from pairsift.core.errors import PairsiftError
from pairsift.core.masking import mask
from pairsift.llm.answers import Failure
from pairsift.llm.options import LlmOptions
from pairsift.llm.paraphrases import paraphrase
from pairsift.llm.usage import Usage


def fetch_paraphrases(
    texts: Iterable[str], options: AugmenterOptions, llm: LlmOptions
) -> tuple[dict[str, list[str]], Usage]:
    """The paraphrases of the texts' sentences, for `generate`. A text with a secret in it is not sent at all."""
    sentences = [
        text[start:end]
        for text in texts
        if mask(text) == text
        for start, end in sentence_spans(text, options.guarded)[: options.max_sentences]
    ]
    count = options.model_copy(update={"method": "paraphrase"}).variants_wanted() or 1
    paraphrases, usage = paraphrase(sentences, count, llm)
    if usage.failures[Failure.AWAITED] or 0 < usage.unanswered == usage.requests:  # training on would only waste time
        raise PairsiftError(usage.notice())
    return paraphrases, usage
