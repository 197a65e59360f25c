"""`python -m pairsift.prefetch`: download and prepare what the defaults need now, so that later runs work offline."""

import logging

import click

from pairsift.encoders.checkpoints import (
    ENCODER,
    INFERENCE,
    LARGE_ENCODER,
)
from pairsift.encoders.runtime import converted_folder
from pairsift.models.storage import BUNDLED
from pairsift.storage.resources import nltk_resource, spacy_pipeline


@click.command()
@click.option("--augmenters", is_flag=True, help="Also WordNet and word2vec (a 450 MB download, unless NLTK has them).")
def prefetch(augmenters: bool) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pairsift").setLevel(logging.INFO)
    for checkpoint in (ENCODER, LARGE_ENCODER, BUNDLED / "events" / "encoder", BUNDLED / "conflicts" / "retriever"):
        converted_folder(str(checkpoint), "encoder")
    for network in ("english", "multilingual"):
        converted_folder(str(BUNDLED / "problems" / network), "encoder")
    for checkpoint in (INFERENCE, BUNDLED / "conflicts" / "screen", BUNDLED / "conflicts" / "judge"):
        converted_folder(str(checkpoint), "classifier")
    for name in ("en_core_web_sm", "en_core_web_lg"):
        spacy_pipeline(name)
    for name in ("corpora/wordnet", "models/word2vec_sample") if augmenters else ():
        nltk_resource(name)


if __name__ == "__main__":
    prefetch()
