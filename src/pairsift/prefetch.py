"""`python -m pairsift.prefetch`: download and prepare now what commands will need, so that they then work offline."""

import logging
from dataclasses import dataclass
from pathlib import Path

import click

from pairsift.augmentation.generator import prepare
from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import ENCODER, GENERATOR, INFERENCE, LARGE_ENCODER, MULTILINGUAL_ENCODER
from pairsift.encoders.runtime import Kind, prepare_runtime
from pairsift.models.storage import BUNDLED
from pairsift.storage.resources import nltk_resource, spacy_source

Network = tuple[str | Path, Kind]


@dataclass(frozen=True)
class Needs:
    """What some work downloads under the default settings."""

    networks: tuple[Network, ...] = ()
    spacy: tuple[str, ...] = ()
    nltk: tuple[str, ...] = ()
    generators: tuple[str, ...] = ()


_PARSER, _WORD_VECTORS = "en_core_web_sm", "en_core_web_lg"
_EXTRACTION: tuple[Network, ...] = ((BUNDLED / "tagger" / "encoder", "tokens"),)
_CASCADE: tuple[Network, ...] = (
    (BUNDLED / "conflicts" / "retriever", "encoder"),
    (BUNDLED / "conflicts" / "screen", "classifier"),
    (BUNDLED / "conflicts" / "judge", "classifier"),
)
NEEDS = {
    "stories": Needs((*_EXTRACTION, (BUNDLED / "problems" / "english", "encoder"))),
    "caspar": Needs(((BUNDLED / "events" / "encoder", "encoder"),), (_PARSER,)),
    "conflicts": Needs(_CASCADE),
    "duplicates": Needs(((BUNDLED / "duplicates" / "encoder", "encoder"),)),
    "languages": Needs(((BUNDLED / "problems" / "multilingual", "encoder"), (MULTILINGUAL_ENCODER, "encoder"))),
    "train-stories": Needs((*_EXTRACTION, (ENCODER, "encoder"), (LARGE_ENCODER, "encoder")), (_WORD_VECTORS,)),
    "train-conflicts": Needs(((ENCODER, "encoder"), (INFERENCE, "classifier"), *_CASCADE), (_WORD_VECTORS,)),
    "train-duplicates": Needs(((ENCODER, "encoder"),), (_WORD_VECTORS,)),
    "synonyms": Needs(spacy=(_PARSER,), nltk=("corpora/wordnet", "models/word2vec_sample")),
    "generators": Needs(((ENCODER, "encoder"),), generators=(GENERATOR,)),
}
_AUGMENTERS = ("synonyms", "generators")


@click.command()
@click.argument("work", nargs=-1, type=click.Choice(list(NEEDS)))
@click.option("--augmenters", is_flag=True, help="Also what `synonyms` needs: WordNet and word2vec.")
def prefetch(work: tuple[str, ...], augmenters: bool) -> None:
    """Fetch what the named work needs, or else what every command does unless it augments."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pairsift").setLevel(logging.INFO)
    names = list(work) or [name for name in NEEDS if name not in _AUGMENTERS]
    if augmenters:
        names.append("synonyms")
    try:
        for name in names:
            _fetch(NEEDS[name])
    except PairsiftError as error:
        raise click.ClickException(str(error)) from error


def _fetch(needs: Needs) -> None:
    for checkpoint, kind in needs.networks:
        prepare_runtime(str(checkpoint), kind)
    for name in needs.spacy:
        spacy_source(name)
    for name in needs.nltk:
        nltk_resource(name)
    for checkpoint in needs.generators:
        prepare(checkpoint)


if __name__ == "__main__":
    prefetch()
