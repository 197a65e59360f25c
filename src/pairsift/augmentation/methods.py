"""Variants of texts by any method: checked, screened, counted and cached."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from pydantic import ValidationError

from pairsift.augmentation.cases import Variant
from pairsift.augmentation.options import AugmenterOptions
from pairsift.augmentation.screening import Dropped, Screened, screen
from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import fingerprint
from pairsift.llm.options import LlmOptions
from pairsift.storage.cache import JSON, cached_map, code_version, digest
from pairsift.storage.files import file_digest

_COMBINED_METHODS = ("shuffle", "back_translation", "paraphrase", "noun_verb", "actor_action", "target_lemma")
PARAPHRASING_METHODS = ("paraphrase", "combined")
_METHODS_WITH_TAGGER = ("actor_action", "target_lemma")
_CHECKPOINT_SETTINGS = {
    "back_translation": ("forward_translator", "backward_translator"),
    "paraphrase": ("paraphraser",),
}
_Propose = Callable[[list[str]], Iterable[Iterable[str | Dropped]]]  # the candidates for each text


@dataclass(frozen=True)
class Variants:
    """For each text, its variants and the method behind each; and how many candidates were kept or dropped, and why."""

    texts: list[list[str]]
    methods: list[list[str]]
    counts: dict[str, int]


def augment(
    texts: Iterable[str],
    method: str = "synonym",
    n: int = 4,
    seed: int = 0,
    llm: dict[str, Any] | None = None,
    **options: Any,
) -> list[list[str]]:
    """Up to `n` distinct variants of each text. `options` are the other fields of `AugmenterOptions`.

    `llm` holds the fields of `LlmOptions`, if a language model is to paraphrase.
    """
    texts = _checked_texts(texts)
    if not hasattr(seed, "__index__"):
        raise PairsiftError(f"seed must be a whole number, not {seed!r}.")
    checked = _checked_options(method, n, options)
    paraphrases = None
    if llm and method in PARAPHRASING_METHODS:
        from pairsift.augmentation.language_model import fetch_paraphrases

        paraphrases, _ = fetch_paraphrases(texts, checked, LlmOptions(**llm))
    variants = generate(texts, checked, int(seed), paraphrases=paraphrases)
    return [
        [variant for variant in dict.fromkeys(its_variants) if variant != text]
        for text, its_variants in zip(texts, variants.texts, strict=True)
    ]


def _checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise PairsiftError(f"texts must be a list of strings, not {type(texts).__name__}; put one text in a list.")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise PairsiftError(f"texts[{index}] must be a string, not {text!r}.")
    return texts


def _checked_options(method: str, n: int, options: dict[str, Any]) -> AugmenterOptions:
    if "copies" in options or n is None:
        raise PairsiftError("Give the number of variants as n, a whole number.")
    try:
        return AugmenterOptions.model_validate({"method": method, "copies": n, **options})
    except ValidationError as error:
        fault = error.errors()[0]
        name = "n" if fault["loc"] == ("copies",) else fault["loc"][0]
        raise PairsiftError(f"Cannot augment with {name}={fault['input']!r}: {fault['msg']}.") from None


def check(options: AugmenterOptions, requirements: bool, has_llm: bool = False) -> None:
    """Refuse settings that cannot work, naming the one at fault. `requirements` says whether the texts are such."""
    if options.method in _METHODS_WITH_TAGGER and not requirements:
        raise PairsiftError(
            f"augment.method: {options.method} needs the actors and actions of requirements, and these texts are not "
            "requirements. Try noun_verb."
        )
    for method in _methods(options, requirements):
        if method == "paraphrase" and has_llm:
            continue
        for setting in _CHECKPOINT_SETTINGS.get(method, ()):
            from pairsift.augmentation.generator import prepare

            with _naming(setting):
                prepare(getattr(options, setting))
        if method in _METHODS_WITH_TAGGER and options.tagger_file is not None:
            from pairsift.augmentation.tagged import read_tagged

            with _naming("tagger_file"):
                read_tagged(Path(options.tagger_file))


def generate(
    texts: Sequence[str],
    options: AugmenterOptions,
    seed: int,
    requirements: bool = True,
    paraphrases: dict[str, list[str]] | None = None,
) -> Variants:
    """Variants of each text. They depend on that text alone, except that tfidf weighs words over all of `texts`.

    Unless the texts are `requirements`, `combined` leaves out the methods that look for actors and actions.
    `paraphrases` are a language model's, by sentence, and take the place of the `paraphraser`.
    """
    check(options, requirements, has_llm=paraphrases is not None)
    texts = list(texts)
    pools: list[list[Variant]] = [[] for _ in texts]
    drop_counts: Counter[str] = Counter()
    for method in _methods(options, requirements):
        for pool, screened in zip(pools, _by_method(texts, options, method, seed, paraphrases), strict=True):
            pool.extend((variant, method) for variant in screened.kept)
            drop_counts.update(screened.drop_counts)
    if options.method == "combined":
        pools = [_thinned(pool, options, seed, drop_counts) for pool in pools]

    kept = sum(len(pool) for pool in pools)
    dropped = {reason: count for reason, count in sorted(drop_counts.items()) if count}
    return Variants(
        texts=[[variant for variant, _ in pool] for pool in pools],
        methods=[[method for _, method in pool] for pool in pools],
        counts={"kept": kept, **dropped},
    )


def _methods(options: AugmenterOptions, requirements: bool) -> list[str]:
    if options.method != "combined":
        return [options.method]
    return [method for method in _COMBINED_METHODS if requirements or method not in _METHODS_WITH_TAGGER]


@contextmanager
def _naming(setting: str) -> Iterator[None]:
    try:
        yield
    except PairsiftError as error:
        raise PairsiftError(f"augment.{setting}: {error}") from error


def _by_method(
    texts: list[str], given: AugmenterOptions, method: str, seed: int, paraphrases: dict[str, list[str]] | None
) -> list[Screened]:
    # A subclass's own settings say which rows to augment, not how, so they stay out of the cache's key.
    own_settings = given.model_dump(include=set(AugmenterOptions.model_fields))
    options = AugmenterOptions.model_validate(own_settings | {"method": method})
    if method == "paraphrase" and paraphrases is not None:  # the answers are cached, and may yet grow
        from pairsift.augmentation.rewriting import propose

        return [
            screen(text, its, options) for text, its in zip(texts, propose(texts, options, paraphrases), strict=True)
        ]
    corpus = sorted(set(texts)) if method == "tfidf" else []
    proposer = functools.cache(lambda: _proposer(options, seed, corpus))  # never made if all texts are cached

    def compute(uncached: list[str]) -> list[Screened]:
        candidates = proposer()(uncached)
        return [screen(text, its, options) for text, its in zip(uncached, candidates, strict=True)]

    seed_in_use = None if method in _CHECKPOINT_SETTINGS else seed  # beam search draws no random numbers
    key = (options, seed_in_use, _input_digests(options), digest(corpus), code_version("augmentation"))
    stored = cached_map(key, texts, compute, JSON, f"augmenting by {method}")
    return [Screened(*fields) for fields in stored]


def _proposer(options: AugmenterOptions, seed: int, corpus: list[str]) -> _Propose:
    if options.method in _CHECKPOINT_SETTINGS:
        from pairsift.augmentation.rewriting import propose

        return functools.partial(propose, options=options)
    from pairsift.augmentation.wordwise import WordMethod

    return WordMethod(options, seed, corpus).propose


def _input_digests(options: AugmenterOptions) -> list[str]:
    """Those of the checkpoints and the tagged file that a method reads."""
    digests = [fingerprint(getattr(options, setting)) for setting in _CHECKPOINT_SETTINGS.get(options.method, ())]
    if options.method in _METHODS_WITH_TAGGER and options.tagger_file:
        digests.append(file_digest(Path(options.tagger_file)))
    return digests


def _thinned(pool: list[Variant], options: AugmenterOptions, seed: int, drop_counts: Counter[str]) -> list[Variant]:
    """A text's pooled variants, less those that two methods share and those beyond `copies`, which are counted."""
    distinct = list(dict(pool).items()) if options.guarded else pool
    kept = distinct
    if options.copies and len(distinct) > options.copies:
        kept = Random(digest(seed, distinct)).sample(distinct, options.copies)
    drop_counts.update(repeated=len(pool) - len(distinct), surplus=len(distinct) - len(kept))
    return kept
