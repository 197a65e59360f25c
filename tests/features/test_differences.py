import random
from importlib.resources import files
from itertools import pairwise

import pandas as pd
import pytest

from pairsift.features.differences import FEATURE_NAMES, difference_features, differences
from pairsift.features.quantities import find_quantities, in_units_of


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("3 hours", "180 minutes"),
        ("within 2 s", "at most 2,000 ms"),
        ("twenty-four hours", "one day"),
        ("daily", "every 24 hours"),
        ("half an hour", "30 min"),
        ("1.2 m", "120 cm"),
        ("212 °F", "100 degrees Celsius"),
        ("3 pm", "15:00"),
        ("1 GB", "1024 MB"),
        ("between 1 and 2 minutes", "60-120 seconds"),
        ("5 or more", "at least five"),
    ],
)
def test_equal_quantities(a, b):
    (one,), (other,) = find_quantities(a), find_quantities(b)
    assert one.equals(other)
    assert not one.clashes(other)


@pytest.mark.parametrize(
    ("a", "b", "clash"),
    [
        ("3 hours", "5 hours", True),
        ("3 hours", "3 minutes", True),
        ("-5 °C", "5 °C", True),
        ("at least 8", "at most 6", True),
        ("less than 30 days", "more than 30 days", True),
        ("at least 8", "at most 64", False),
        ("3 hours", "3 kg", False),
    ],
)
def test_clashing_quantities(a, b, clash):
    (one,), (other,) = find_quantities(a), find_quantities(b)
    assert one.clashes(other) == other.clashes(one) == clash


def test_names_are_not_quantities():
    assert find_quantities("See Table 4, R3-1, v2.3.1 and RS-485 for valve 2.") == []


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("It shall run 3 hours.", "It shall run 5 hours.", 'quantity: "3 hours" against "5 hours"'),
        ("It shall log in.", "It shall not log in.", 'negation: "shall" against "shall not"'),
        ("It shall lock it.", "It shall unlock it.", 'opposite: "lock" against "unlock"'),
        ("Only staff can pay.", "Staff can pay.", 'restriction: "Only" in the first alone'),
        ("Staff must pay.", "Staff may pay.", 'modality: "must" against "may"'),
        ("The pilot shall land.", "The tower shall land.", 'actor: "pilot" against "tower"'),
        ("If hot, it shall stop.", "If wet, it shall stop.", 'condition: "If hot" against "If wet"'),
    ],
)
def test_the_first_reason(a, b, reason):
    assert str(differences(a, b)[0]) == reason


def test_features_are_symmetric_and_bounded():
    texts = pd.read_csv(str(files("pairsift") / "samples/requirements.csv"))["text"].tolist()
    texts += ["", "?", "9" * 400, "if " * 2000, "系统应在 3 秒内响应"]
    pairs = [*pairwise(texts), *(random.Random(seed).sample(texts, 2) for seed in range(300))]
    for a, b in pairs:
        features = difference_features(a, b)
        assert features == difference_features(b, a)
        assert len(features) == len(FEATURE_NAMES)
        assert all(0 <= value <= 1 for value in features)


@pytest.mark.parametrize(
    ("reference", "text", "expected"),
    [
        ("Held for at least 2 hours.", "Held for at most 120 minutes.", "Held for at most 2 hours."),
        ("Store 1000000 rows for 4 weeks.", "Store 10^6 rows for 28 days.", "Store 1000000 rows for 4 weeks."),
        ("Close at 20:00.", "Close at 8 pm.", "Close at 20:00."),
        ("Held for 2 hours.", "Held for 121 minutes.", "Held for 121 minutes."),
        ("Cache 1000 MB.", "Cache 1024 MB.", "Cache 1024 MB."),
        ("10 cm wide and 20 cm high.", "20 cm wide and 100 mm high.", "20 cm wide and 10 cm high."),
        ("Within 5 seconds.", "Within 5 metres.", "Within 5 metres."),
    ],
)
def test_only_equal_amounts_are_respelt(reference, text, expected):
    assert in_units_of(reference, text) == expected
