"""Texts and pairs of texts as token ids, in the same way for training and for scoring."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

from tokenizers import Tokenizer

Text = str | tuple[str, str]
CHARACTERS_PER_TOKEN = 12  # generous; it spares the tokenizer the rest of a pasted log
SEGMENTS = 2  # one for each text of a pair


class Tokens(NamedTuple):
    """One row of a network's input. `segments` says which text of a pair each token is from."""

    ids: list[int]
    segments: list[int]

    def marked(self) -> "Tokens":
        """The row with `SEGMENTS` added to the segment of each token that both texts hold."""
        tokens = list(zip(self.ids, self.segments, strict=True))
        present = set(tokens)
        segments = [segment + SEGMENTS * ((token, 1 - segment) in present) for token, segment in tokens]
        return Tokens(self.ids, segments)


@dataclass(frozen=True)
class TextFormat:
    """What a checkpoint expects of its input."""

    prompt: str  # goes before every text
    max_tokens: int
    uses_segments: bool
    marks_shared_tokens: bool = False


@dataclass(frozen=True)
class TextTokenizer:
    """A checkpoint's tokenizer, which needs neither torch nor transformers."""

    tokenizer: Tokenizer
    format: TextFormat

    def tokenize(self, texts: Sequence[Text], max_tokens: int) -> list[Tokens]:
        """The tokens of each text or pair. Of a pair that is too long, the longer text is cut."""
        max_tokens = min(max_tokens, self.format.max_tokens)
        characters = max_tokens * CHARACTERS_PER_TOKEN
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)
        inputs = [self._shortened(text, characters) for text in texts]
        rows = [Tokens(encoding.ids, encoding.type_ids) for encoding in self.tokenizer.encode_batch_fast(inputs)]
        return [row.marked() for row in rows] if self.format.marks_shared_tokens else rows

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "tokenizer.json"))
        (folder / "format.json").write_text(json.dumps(asdict(self.format)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        text_format = TextFormat(**json.loads((folder / "format.json").read_bytes()))
        return cls(Tokenizer.from_file(str(folder / "tokenizer.json")), text_format)

    def _shortened(self, text: Text, characters: int) -> Text:
        if isinstance(text, str):
            return self.format.prompt + text[:characters]
        first, second = text
        return first[:characters], second[:characters]
