import json
import re
from typing import ClassVar

import pandas as pd
import pytest

from pairsift.scans.duplicates.live import Match


class WordIndex:
    """Stands in for `LiveIndex`, so that these tests load no model. It scores by the share of words in common."""

    built: ClassVar[list[int]] = []  # the size of each index that was made from nothing

    def __init__(self, reports, options, model=None):
        self.rows = {}
        if reports is not None:
            self.built.append(len(reports))
            self.put(reports)

    def put(self, reports):
        for row in json.loads(reports.to_json(orient="records", date_format="iso")):
            self.rows[row["id"]] = row

    def query(self, title, body, top, exclude_id=None, created=None):
        words = set(re.findall(r"\w+", f"{title} {body}".lower()))
        matches = []
        for row in self.rows.values():
            if row["id"] == exclude_id or (created and pd.Timestamp(row["created"]) > created):
                continue
            theirs = set(re.findall(r"\w+", f"{row['title']} {row['body']}".lower()))
            score = len(words & theirs) / len(words | theirs)
            label = "duplicate" if score >= 0.5 else "related" if score >= 0.25 else "neutral"
            shown = {name: row[name] for name in ("id", "title", "status", "resolution", "url")}
            reason = "same words: " + ", ".join(sorted(words & theirs))
            is_fixed = row["resolution"].lower() in ("fixed", "completed")
            matches.append(Match(**shown, score=score, label=label, reason=reason, regression=is_fixed))
        return sorted(matches, key=lambda match: -match.score)[:top]

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "rows.json").write_text(json.dumps(self.rows))

    @classmethod
    def load(cls, folder, options, model=None):
        index = cls(None, options)
        index.rows = json.loads((folder / "rows.json").read_text())
        return index


@pytest.fixture
def word_index(monkeypatch, tmp_path):
    monkeypatch.setattr("pairsift.triage.tracker.LiveIndex", WordIndex)
    monkeypatch.setattr(WordIndex, "built", [])
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path / "cache"))
    return WordIndex


@pytest.fixture
def export(tmp_path):
    """A small tracker's export."""
    file = tmp_path / "export.csv"
    file.write_text(
        "key,summary,description,created,status,resolution,url\n"
        "WEB-1,Export fails on a slash,The file is never written,2024-03-01,Closed,Fixed,https://bugs.example/WEB-1\n"
        "WEB-2,Login page is blank,Only in the dark theme,2024-03-02,Open,,https://bugs.example/WEB-2\n"
        "WEB-3,Search ignores accents,Nothing is found for café,2024-03-03,Open,,https://bugs.example/WEB-3\n",
        encoding="utf-8",
    )
    return file
