"""Word edits on nlpaug's augmenter, with a lossless split and a random generator of its own."""

import re
from collections.abc import Mapping, Sequence
from random import Random

from nlpaug.augmenter.word import RandomWordAug

from pairsift.augmentation.protection import Word

_VOWEL_SOUND = re.compile(r"(?!uni[^mnd]|us[aeu]|ut[ie]|ubi|ur[ia]|eu|one\b|once)[aeiou]|hour|honest|hono|heir", re.I)


class WordEditor(RandomWordAug):
    """Substitutes, inserts, swaps and deletes the words of one text. All other characters stay as they are.

    `choices` holds the replacements of each word that has some, by the word's index.
    """

    def __init__(
        self,
        text: str,
        words: list[Word],
        choices: Mapping[int, Sequence[str]],
        alpha: float,
        guarded: bool,
        random: Random,
    ) -> None:
        super().__init__(
            aug_p=alpha,
            tokenizer=lambda _: [word.text for word in words],
            reverse_tokenizer=lambda tokens: self.rewrite(dict(enumerate(tokens))),
        )
        self.text, self.words, self.choices, self.guarded, self.random = text, words, choices, guarded, random
        self.eligible: list[int] = []

    def edit(self, action: str) -> str:
        """The text after one of `substitute`, `insert`, `swap` and `delete`, applied to alpha of its words."""
        self.eligible = self._eligible(action)
        self.action = action
        return self.augment(self.text)[0] if self.eligible else self.text

    def replace(self, replacements: Mapping[int, str]) -> str:
        """The text with the given words replaced, in the case of the words that they replace."""
        return self.rewrite(
            {index: self.align_capitalization(self.words[index].text, new) for index, new in replacements.items()}
        )

    def replace_at(self, indices: Sequence[int]) -> str:
        """The text with each of the given words replaced by one of its choices."""
        return self.replace({index: self.random.choice(self.choices[index]) for index in indices})

    def rewrite(self, changes: Mapping[int, str]) -> str:
        """The text with the words at these indices changed; an empty word takes one space with it."""
        tokens = [changes.get(index, word.text) for index, word in enumerate(self.words)]
        pieces, done = [], 0
        for index, word in enumerate(self.words):
            token, gap = tokens[index], self.text[done : word.start]
            done = word.end
            if self.guarded and token.lower() in ("a", "an") and not word.protected:
                token = self._article(tokens, index)
            if not token and gap.endswith(" "):
                gap = gap[:-1]
            elif not token and self.text.startswith(" ", done):
                done += 1
            pieces += [gap, token]
        return "".join(pieces) + self.text[done:]

    def substitute(self, data: str) -> str:
        return self.replace_at(self._get_aug_idxes(self.words))

    def insert(self, data: str) -> str:
        """EDA puts a word's synonym anywhere. Guarded, it goes beside that word, where it splits no phrase."""
        changes: dict[int, str] = {}
        for index in self._get_aug_idxes(self.words):
            place = index if self.guarded else self.random.randrange(len(self.words))
            changes[place] = f"{changes.get(place, self.words[place].text)} {self.random.choice(self.choices[index])}"
        return self.rewrite(changes)

    def delete(self, data: str) -> str:
        return self.rewrite(dict.fromkeys(self._get_aug_idxes(self.words)[: len(self.words) - 1], ""))

    # nlpaug's hooks. Its own strip the text, round the count up and draw from the global generator.

    def clean(self, data: str) -> str:
        return data

    def generate_aug_cnt(self, size: int) -> int:
        return max(1, int(self.aug_p * size + 1e-9))

    def sample(self, population: list, count: int) -> list:
        return self.random.sample(population, count)

    def pre_skip_aug(self, tokens: list) -> list[int]:
        return self.eligible

    def _get_swap_position(self, index: int, last: int) -> int:
        return (
            self.random.choice(self._partners(index))
            if self.guarded
            else (index + self.random.randint(1, last)) % (last + 1)
        )

    def _eligible(self, action: str) -> list[int]:
        if action in ("substitute", "insert"):
            return list(self.choices)
        if not self.guarded:
            return list(range(len(self.words))) if len(self.words) > 1 else []
        return [
            index
            for index in range(len(self.words))
            if self._is_loose(index) and (action == "delete" or self._partners(index))
        ]

    def _is_loose(self, index: int) -> bool:
        """Whether a word can move or go. A capital marks a sentence's start or a name, so it stays."""
        word = self.words[index]
        return not word.protected and word.text.islower() and word.text != "i"

    def _partners(self, index: int) -> list[int]:
        """The loose words that only a space parts from this one."""
        return [
            other
            for other in (index - 1, index + 1)
            if 0 <= other < len(self.words)
            and self._is_loose(other)
            and self.text[self.words[min(index, other)].end : self.words[max(index, other)].start] == " "
        ]

    def _article(self, tokens: list[str], index: int) -> str:
        """`a` or `an`, as the next word needs if that is a new one."""
        article = tokens[index]
        after = next((later for later in range(index + 1, len(tokens)) if tokens[later]), None)
        if (
            after is None
            or self.words[after].protected
            or (article, tokens[after]) == (self.words[index].text, self.words[index + 1].text)
        ):
            return article
        return article[0] + ("n" if _VOWEL_SOUND.match(tokens[after]) else "")
