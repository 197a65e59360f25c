"""Back-translation and paraphrase, a sentence at a time, so that a long text keeps its tail and its code."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pairsift.augmentation.generator import transform
from pairsift.augmentation.options import AugmenterOptions
from pairsift.augmentation.protection import MODALS, Word, split_words
from pairsift.augmentation.screening import Dropped, fault
from pairsift.encoders.pretrained import RELATIONS, embed, infer

TO_GERMAN = "Translate English to German:"
TO_ENGLISH = "Translate German to English:"
PARAPHRASE = "Paraphrase this sentence:"
# A narrow beam holds little but the input itself, which the guards would drop.
_GUARDED_BEAMS = {"back_translation": 4, "paraphrase": 10}
_MAX_WORDS = 50
_MIN_PROSE_SHARE = 0.25  # of a sentence's characters
_MODAL = re.compile(rf"\b(?:{MODALS.replace(' ', '|')})\b(?!['’])")
_SENTENCE_END = re.compile(r"\n|[.!?]\S*\s")
_CAPITALISED_WORD = re.compile(r"(?!I\b)[A-Z][a-z]*\b")
_OPENING_MARKS = '(["“'
_CLOSING_MARKS = ')]"”.!?'
_Span = tuple[int, int]  # a start and an end in a text
_Rewrites = Mapping[str, Sequence[str | Dropped]]  # for each sentence, best first


def propose(
    texts: list[str], options: AugmenterOptions, given: Mapping[str, list[str]] | None = None
) -> Iterator[Iterator[str | Dropped]]:
    """For each text, its candidates, best first. Rewrites that are `given` by sentence replace a checkpoint's."""
    spans_of = {text: sentence_spans(text, options.guarded)[: options.max_sentences] for text in texts}
    sentences = sorted({text[start:end] for text, spans in spans_of.items() for start, end in spans})
    if given is None:
        outputs = dict(zip(sentences, _generated(sentences, options), strict=True))
    else:
        outputs = {sentence: given.get(sentence, []) for sentence in sentences}
    rewrites = _judged(outputs, options.min_similarity) if options.guarded else outputs
    for text in texts:
        yield _assembled(text, spans_of[text], rewrites)


def sentence_spans(text: str, guarded: bool) -> list[_Span]:
    """Where the sentences lie. A very long one comes in parts; guarded, one that is mostly protected is left out."""
    spans: list[_Span] = []
    for words in _words_by_sentence(text):
        start, end = _with_marks(text, words[0].start, words[-1].end)
        prose_length = sum(len(word.text) for word in words if not word.protected)
        is_prose = prose_length > _MIN_PROSE_SHARE * (end - start) and "\n" not in text[start:end]
        if is_prose or not guarded:
            previous_end = spans[-1][1] if spans else 0
            spans.append((max(start, previous_end), end))
    return spans


def _words_by_sentence(text: str) -> list[list[Word]]:
    sentences: list[list[Word]] = []
    current: list[Word] = []
    for word in split_words(text):
        if not current or len(current) == _MAX_WORDS or _SENTENCE_END.search(text, current[-1].end, word.start):
            current = []
            sentences.append(current)
        current.append(word)
    return sentences


def _with_marks(text: str, start: int, end: int) -> _Span:
    """A span, widened over the brackets, quotes and stops around it."""
    while start > 0 and text[start - 1] in _OPENING_MARKS:
        start -= 1
    while end < len(text) and text[end] in _CLOSING_MARKS:
        end += 1
    return start, end


def _generated(sentences: list[str], options: AugmenterOptions) -> list[list[str]]:
    beams = options.variants_wanted() or 1
    if options.guarded:
        beams = max(beams, _GUARDED_BEAMS[options.method])
    if options.method == "paraphrase":
        return transform(sentences, options.paraphraser, PARAPHRASE, beams)

    translations = transform(sentences, options.forward_translator, TO_GERMAN, 1)
    german = [found[0] if found else "" for found in translations]
    translated = [sentence for sentence in german if sentence]
    back_translations = transform(translated, options.backward_translator, TO_ENGLISH, beams)
    english_of = dict(zip(translated, back_translations, strict=True))
    return [english_of.get(sentence, []) for sentence in german]


def _judged(outputs: dict[str, list[str]], min_similarity: float) -> _Rewrites:
    """Each output, or why it cannot stand for its sentence."""
    styled = {old: [_styled(new, old) for new in found] for old, found in outputs.items()}
    faults = {(old, new): fault(old, new) for old, found in styled.items() for new in found}
    faultless = [pair for pair, reason in faults.items() if not reason]
    faithful = set(same_meaning(faultless, min_similarity))

    def verdict(old: str, new: str) -> str | Dropped:
        return new if (old, new) in faithful else Dropped(faults[old, new] or "drift")

    return {old: [verdict(old, new) for new in found] for old, found in styled.items()}


def _styled(new: str, old: str) -> str:
    """`new` with the modal verbs, opening case and closing mark of `old`, so that none gives a generated text away."""
    modals = _MODAL.findall(old)
    if len(_MODAL.findall(new)) == len(modals):  # German has no `shall`: it comes back as `will` or `must`
        new = _MODAL.sub(lambda _: modals.pop(0), new)
    if old[0].islower() and _CAPITALISED_WORD.match(new):
        new = new[0].lower() + new[1:]
    closing_mark = old.removeprefix(old.rstrip(".!?"))
    return new.rstrip(".!?") + closing_mark


def same_meaning(pairs: list[tuple[str, str]], min_similarity: float) -> list[tuple[str, str]]:
    """The pairs whose vectors have at least that cosine, and whose texts each entail the other."""
    if not pairs:
        return []
    cosines = np.sum(embed(old for old, _ in pairs) * embed(new for _, new in pairs), axis=1)
    similar = [pair for pair, cosine in zip(pairs, cosines, strict=True) if cosine >= min_similarity]
    if not similar:
        return []
    mirrored = [(new, old) for old, new in similar]
    entails = infer(similar + mirrored).argmax(axis=1) == RELATIONS.index("entailment")
    forwards, backwards = np.split(entails, 2)
    return [pair for pair, both_ways in zip(similar, forwards & backwards, strict=True) if both_ways]


def _assembled(text: str, spans: list[_Span], rewrites: _Rewrites) -> Iterator[str | Dropped]:
    """The k-th candidate has each sentence's k-th rewrite; a sentence whose rewrite was dropped stays as it is."""
    rewrites_at = {(start, end): rewrites[text[start:end]] for start, end in spans}
    ranks = max((len(found) for found in rewrites_at.values()), default=0)
    if ranks == 0:
        yield Dropped("empty")
    for rank in range(ranks):
        offered = {span: found[rank] for span, found in rewrites_at.items() if rank < len(found)}
        usable = {span: new for span, new in offered.items() if isinstance(new, str) and new}
        if not usable:
            yield next(iter(offered.values()))  # the first sentence's reason stands for all
            continue
        candidate = text
        for (start, end), new in reversed(usable.items()):
            candidate = candidate[:start] + new + candidate[end:]
        yield candidate
