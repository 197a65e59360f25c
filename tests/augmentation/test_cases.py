import pandas as pd
import pytest

from pairsift.augmentation.cases import AugmentOptions, augment_rows

ROWS = pd.DataFrame(
    {
        "pair_id": list("123"),
        "text_a": list("ace"),
        "text_b": list("bdf"),
        "label": ["conflict", "neutral", "neutral"],
        "group": [7, 8, 9],
    }
)


def copies(count=1, **options):
    def generate(texts):
        return [[(text.upper() * (n + 1), "loud") for n in range(count)] for text in texts]

    return augment_rows(ROWS, "neutral", AugmentOptions(**options), generate, 0)


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("I", "Ab"),
        ("II", "aB"),
        ("III", "AB"),
        ("I+II", "Ab aB"),
        ("I+III", "Ab AB"),
        ("II+III", "aB AB"),
        ("I+II+III", "Ab aB AB"),
    ],
)
def test_cases(case, expected):
    made = copies(case=case)
    assert " ".join(made.text_a + made.text_b) == expected
    assert set(zip(made.parent, made.group, made.label, made.origin, made.method, strict=True)) == {
        ("1", 7, "conflict", "augmented", "loud")
    }


def test_all_rows():
    assert copies(case="II", rows="all").text_b.tolist() == list("BDF")


def test_combined_is_sampled_to_the_size_of_the_neutral_class():
    assert len(copies(5)) == 15
    assert len(copies(5, method="combined")) == 2


def test_no_variants_no_rows():
    assert copies(0).empty
