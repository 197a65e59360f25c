"""The tagger and the event classifier that the settings ask for."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import ENCODER, fingerprint
from pairsift.events.options import EventOptions
from pairsift.models.event_classifier import EVENT_LABELS, EventClassifier
from pairsift.models.storage import BUNDLED, SavedModel, load_event_classifier, load_model, load_tagger, save_model
from pairsift.models.tagger import SpanTagger
from pairsift.readers.events import read_event_labels
from pairsift.storage.cache import cache_path, code_version, digest
from pairsift.storage.files import replacing

BUNDLED_EVENTS = Path(__file__).parents[1] / "samples" / "events.csv"
EventModel = SpanTagger | EventClassifier
Evidence = Callable[[list[str]], pd.DataFrame]  # for each phrase, a factor on the odds of each class


def chosen_tagger(options: EventOptions, model: EventModel | None = None) -> SpanTagger:
    """The tagger that `options` name, or else the bundled one. `model` is what they name, if it is open already."""
    named = _named(options, model)
    return named if isinstance(named, SpanTagger) else load_tagger(BUNDLED / "tagger")


def own_evidence(options: EventOptions, model: EventModel | None = None) -> Evidence | None:
    """What the user's classifier has learnt that the bundled one has not, if `options` ask for one."""
    if not _needs_training(options) and not isinstance(_named(options, model), EventClassifier):
        return None
    own, bundled = chosen_classifier(options, model), load_event_classifier(BUNDLED / "events")

    def odds_ratios(phrases: list[str]) -> pd.DataFrame:
        after, before = own.probabilities(phrases), bundled.probabilities(phrases)
        ratios = (after / (1 - after)) / (before / (1 - before))
        # Further training moves every probability a little, which says nothing unless the verdict changes.
        return ratios.where((after > 0.5) != (before > 0.5), 1.0)

    return odds_ratios


def chosen_classifier(options: EventOptions, model: EventModel | None = None) -> EventClassifier:
    """The classifier that `options` name, or else the bundled one. `model` is what they name, if it is open already.

    With `labels_file` or another `checkpoint`, a classifier is trained instead, once, and cached.
    """
    named = _named(options, model)
    if options.rules == "caspar" and options.model and isinstance(named, SpanTagger):
        raise PairsiftError(f"The model in {options.model} is a tagger, and events.rules=caspar uses none.")
    model = named if isinstance(named, EventClassifier) else load_event_classifier(BUNDLED / "events")
    if not _needs_training(options):
        return model
    events = read_all_classes(Path(options.labels_file)) if options.labels_file else None
    starting_point = [fingerprint(options.checkpoint), fingerprint(model.encoder.checkpoint), model.head]
    key = digest(starting_point, events, options.seed, code_version("models/event_training.py"))
    folder = cache_path("events", key)
    if not folder.is_dir():
        with replacing(folder) as draft:
            save_model(_trained(model, events, options), draft)
    return load_event_classifier(folder)


def read_all_classes(path: Path) -> pd.DataFrame:
    """Labelled events to train on, with `text` and `label`."""
    events = read_event_labels(path)[["text", "label"]]
    if missing := sorted(set(EVENT_LABELS) - set(events["label"])):
        raise PairsiftError(f"{path} has no event labelled {missing[0]!r}; all three are needed.")
    return events


def _named(options: EventOptions, model: EventModel | None) -> SavedModel | None:
    return model or (load_model(Path(options.model), "events") if options.model else None)


def _needs_training(options: EventOptions) -> bool:
    return options.labels_file is not None or options.checkpoint != ENCODER


def _trained(model: EventClassifier, events: pd.DataFrame | None, options: EventOptions) -> EventClassifier:
    from pairsift.models.event_training import adapt_event_classifier, fit_event_classifier

    bundled_events = read_all_classes(BUNDLED_EVENTS)
    if options.checkpoint != ENCODER:
        model = fit_event_classifier(bundled_events, options.checkpoint, options.seed)
    if events is not None:
        model = adapt_event_classifier(model, events, bundled_events, options.seed)
    return model
