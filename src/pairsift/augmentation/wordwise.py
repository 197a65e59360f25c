"""The methods that edit single words: EDA's four, TF-IDF replacement, shuffling and the paper's three substitutions."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from random import Random

from nlpaug.model.word_stats import TfIdf
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Token

from pairsift.augmentation import lexicon
from pairsift.augmentation.editing import WordEditor
from pairsift.augmentation.options import AugmenterOptions
from pairsift.augmentation.parsing import parse
from pairsift.augmentation.protection import Word, split_words
from pairsift.augmentation.synonyms import fitting_lemmas, inflect
from pairsift.augmentation.tagger import Tagger, load_tagger

_TRIES_PER_VARIANT = 4
_NEIGHBOURS = 10
_NEIGHBOURS_SEARCHED = 1000


class WordMethod:
    """Proposes variants of texts by one method. `corpus` gives tfidf its statistics."""

    def __init__(self, options: AugmenterOptions, seed: int, corpus: Sequence[str]) -> None:
        self.options, self.seed, self.corpus = options, seed, corpus

    def propose(self, texts: list[str]) -> Iterator[Iterator[str]]:
        """For each text, its candidates, made only as they are asked for."""
        options = self.options
        by_role = options.method in ("noun_verb", "actor_action", "target_lemma")
        parsed = by_role or (options.guarded and options.method != "shuffle")
        docs = parse(texts) if parsed else None
        for text in texts:
            words = split_words(text)
            choices = self._choices(words, next(docs) if docs else None)
            random = Random(f"{self.seed} {options.method} {text}".encode(errors="replace"))
            yield self._candidates(WordEditor(text, words, choices, options.alpha, options.guarded, random))

    def _candidates(self, editor: WordEditor) -> Iterator[str]:
        method, wanted = self.options.method, self.options.variants_wanted()
        if not editor.choices and method not in ("shuffle", "eda"):
            yield editor.text
        elif wanted is None or method == "target_lemma":
            swaps = [{index: lemma} for index, lemmas in editor.choices.items() for lemma in lemmas]
            yield from map(editor.replace, editor.random.sample(swaps, len(swaps)))
        else:
            actions = editor.random.sample(["substitute", "insert", "swap", "delete"], 4)
            for attempt in range(wanted * _TRIES_PER_VARIANT):
                if method in ("noun_verb", "actor_action"):
                    yield editor.replace_at(list(editor.choices))
                elif method == "tfidf":
                    yield self._by_tfidf(editor)
                else:
                    yield editor.edit({"synonym": "substitute", "shuffle": "swap"}.get(method, actions[attempt % 4]))

    def _choices(self, words: list[Word], doc: Doc | None) -> dict[int, Sequence[str]]:
        """The replacements of each word that the method may replace."""
        choices: dict[int, Sequence[str]]
        if self.options.method == "shuffle":
            return {}
        if doc is None:
            lowered = (word.text.lower() for word in words)
            choices = {
                index: lexicon.all_synonyms(word) for index, word in enumerate(lowered) if word not in STOP_WORDS
            }
        else:
            targets = {(token.idx, token.text): token for token in self._targets(doc)}
            choices = {
                index: self._replacements(targets[word.start, word.text])
                for index, word in enumerate(words)
                if (word.start, word.text) in targets and not (self.options.guarded and word.protected)
            }
        return {index: found for index, found in choices.items() if found}

    def _targets(self, doc: Doc) -> list[Token]:
        method = self.options.method
        if method == "noun_verb":
            return [token for token in doc if token.pos_ in ("NOUN", "PROPN", "VERB")]
        if method not in ("actor_action", "target_lemma"):
            return list(doc)
        entities = self._tagger(doc)
        if method == "target_lemma":
            return [token for entity in entities for token in entity]
        first = {entity.label_: entity for entity in reversed(entities)}
        return [first[label].root for label in ("Actor", "Action") if label in first]

    def _replacements(self, token: Token) -> Sequence[str]:
        by_vector = self.options.method == "actor_action"
        if not self.options.guarded:
            if by_vector:
                return lexicon.neighbours(token.lower_, _NEIGHBOURS)
            return lexicon.all_synonyms(token.lower_, token.pos_ if self.options.method == "noun_verb" else "")
        lemmas = fitting_lemmas(token)
        if by_vector and lemmas:  # a word's nearest neighbours include its opposites
            lemmas = [word for word in lexicon.neighbours(token.lemma_.lower(), _NEIGHBOURS_SEARCHED) if word in lemmas]
        return [inflect(lemma, token) for lemma in lemmas]

    @functools.cached_property
    def _tagger(self) -> Tagger:
        return load_tagger(self.options.tagger_file)

    @functools.cached_property
    def _statistics(self) -> TfIdf:
        statistics = TfIdf(normalize=False)
        statistics.w2idf = statistics.cal_idf([{w.text.lower() for w in split_words(text)} for text in self.corpus])
        return statistics

    @functools.cached_property
    def _draw_filler(self) -> Callable[[Random], str]:
        """Draws from the corpus's vocabulary, the more often the less a word tells."""
        idf = self._statistics.w2idf
        vocabulary, rarest = sorted(idf), max(idf.values())
        weights = list(accumulate(rarest - idf[word] + 1e-9 for word in vocabulary))
        return lambda random: random.choices(vocabulary, cum_weights=weights)[0]

    def _by_tfidf(self, editor: WordEditor) -> str:
        tokens = [word.text.lower() for word in editor.words]
        fillers = self.options.tfidf_targets == "fillers"
        from_corpus = fillers and not self.options.guarded
        indices = list(range(len(tokens)) if from_corpus else editor.choices)
        frequency = Counter(tokens)
        scores = self._statistics.cal_tfidf(indices, tokens, normalize=False) * [frequency[tokens[i]] for i in indices]
        weights = dict(zip(indices, (scores.max() - scores if fillers else scores) + 1e-9, strict=True))
        # Sorting by exponential draws samples by weight without replacement.
        chosen = sorted(indices, key=lambda index: editor.random.expovariate(weights[index]))
        chosen = chosen[: editor.generate_aug_cnt(len(tokens))]
        if from_corpus:
            return editor.replace({index: self._draw_filler(editor.random) for index in chosen})
        return editor.replace_at(chosen)
