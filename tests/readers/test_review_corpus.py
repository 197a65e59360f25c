import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.readers.review_corpus import read_review_corpus

PUBLIC = pd.DataFrame({"review_id": [7, 8], "app": "Notes", "text": ["I  save\nand it dies. No sync", "Fine"]})
SPANS = "action_start,action_end,problem_start,problem_end,name"


def test_cited_and_written_reviews_make_one_table(tmp_path):
    (tmp_path / "labels_1.csv").write_text(f"review_id,{SPANS}\n7,0,6,11,18,crash\n7,,,20,27,no sync\n8,,,,,none\n")
    (tmp_path / "written.csv").write_text(f"app,language,text,{SPANS}\nMaps,no,Krasjer,,,,,crash\n")
    corpus = read_review_corpus([tmp_path], PUBLIC)
    assert corpus[["review_id", "app", "language", "name", "main", "written"]].to_numpy().tolist() == [
        ["7", "Notes", "en", "crash", True, False],
        ["7", "Notes", "en", "no sync", False, False],
        ["8", "Notes", "en", "none", True, False],
        ["written-0", "Maps", "no", "crash", True, True],
    ]
    spans = [row.text[row.problem_start : row.problem_end] for row in corpus.head(2).itertuples()]
    assert spans == ["it dies", "No sync"]


@pytest.mark.parametrize(
    ("row", "message"),
    [("9,,,0,2,crash", "review 9"), ("8,,,0,5,crash", "problem of review 8"), ("8,1,,0,2,crash", "action of review 8")],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, row, message):
    (tmp_path / "labels_1.csv").write_text(f"review_id,{SPANS}\n{row}\n")
    with pytest.raises(PairsiftError, match=message):
        read_review_corpus([tmp_path], PUBLIC)
