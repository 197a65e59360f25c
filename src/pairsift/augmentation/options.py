"""Settings of the augmenters."""

from typing import Literal

from pydantic import Field

from pairsift.core.options import Options
from pairsift.encoders.checkpoints import GENERATOR

Method = Literal[
    "synonym",
    "tfidf",
    "eda",
    "shuffle",
    "back_translation",
    "paraphrase",
    "noun_verb",
    "actor_action",
    "target_lemma",
    "combined",
]
_DEFAULT_COPIES = {"paraphrase": 10, "target_lemma": None, "combined": None}  # for the other methods, one


class AugmenterOptions(Options):
    """How variants of a text are made."""

    method: Method = Field("synonym", description="The augmenter")
    copies: int | None = Field(
        None,
        ge=1,
        description="Most variants per text; unset, ten for paraphrase, one per lemma for target_lemma, "
        "the whole pool for combined and one for the others",
    )
    alpha: float = Field(0.1, gt=0, le=1, description="Share of a text's words to edit; at least one is edited")
    guarded: bool = Field(True, description="Protect meaning and drop bad variants; false is the papers' behaviour")
    tfidf_targets: Literal["keywords", "fillers"] = Field(
        "keywords", description="Whether tfidf prefers words of high TF-IDF (EDA-AREI) or of low (Xie et al.)"
    )
    forward_translator: str = Field(GENERATOR, description="Checkpoint that translates English to German")
    backward_translator: str = Field(GENERATOR, description="Checkpoint that translates German to English")
    paraphraser: str = Field(GENERATOR, description="Checkpoint that paraphrases")
    max_sentences: int = Field(6, ge=1, description="Most sentences of a text to generate anew; the rest are kept")
    min_similarity: float = Field(
        0.8, ge=0, le=1, description="A generated sentence whose cosine to its source is lower has drifted"
    )
    tagger_file: str | None = Field(
        None, description="JSON Lines of BIO-tagged requirements to train the tagger on; unset, it reads spaCy's parse"
    )

    def variants_wanted(self) -> int | None:
        """The most variants per text, or None for all that the method makes."""
        return self.copies or _DEFAULT_COPIES.get(self.method, 1)
