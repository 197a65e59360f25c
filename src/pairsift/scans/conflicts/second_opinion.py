"""A language model reads a specification, and what it finds is combined with the local judge's scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pairsift.core.pairs import text_ids, text_key
from pairsift.encoders.checkpoints import MULTILINGUAL_ENCODER
from pairsift.encoders.pretrained import embed
from pairsift.llm.answers import Answer
from pairsift.llm.asking import ask
from pairsift.llm.conflicts import CONFLICTS, Finding, RequirementList, Section
from pairsift.llm.options import LlmOptions
from pairsift.llm.prompts import count_tokens, sendable
from pairsift.llm.trust import BENEFIT_OF_THE_DOUBT, TRUSTED_FROM, pooled, trust_from
from pairsift.llm.usage import Usage
from pairsift.scans.conflicts.candidates import BUNDLED_RETRIEVER, specifications, with_texts
from pairsift.scans.conflicts.groups import leftover_group, overlapping_groups, size_in_request
from pairsift.scans.conflicts.languages import is_foreign
from pairsift.scans.conflicts.options import ConflictOptions

LONGEST_TEXT_SHARE = 0.125  # of a request
LONGEST_HEADING = 30  # tokens
PAIR = ["a", "b"]
THRESHOLD = 0.5
NAMED_FROM = 0.1  # even a doubtful mention shows that the model saw what the judge saw
SURPRISES_PER_REQUIREMENT = 0.02  # claims that even a good model makes against the judge
_CLAIM_TYPES = {"a": int, "b": int, "group": int, "kind": str, "confidence": float, "reason": str}


@dataclass(frozen=True)
class _Group:
    """One request: `positions[n - 1]` is the row of the requirement with the number n."""

    positions: np.ndarray
    question: RequirementList


def read_lists(
    requirements: pd.DataFrame, scored: pd.DataFrame, options: ConflictOptions, llm: LlmOptions
) -> tuple[pd.DataFrame, Usage]:
    """A verdict on each pair that the model named, and on each of the `scored` pairs that it read and passed over.

    A verdict has `a`, `b`, ids, texts, the chances `conflict` and `duplicate`, a `reason`, the `local` score, and
    the `trust` that it gets.
    """
    rows = _as_sent(requirements, options, llm)
    local_findings = scored[scored["label"] != "neutral"].sort_values("score", ascending=False, kind="stable")
    groups = [
        group for _, one_list in rows.groupby("list") for group in _groups(one_list, local_findings, options, llm)
    ]
    answers, usage = ask(CONFLICTS, [group.question for group in groups], llm)
    answered = [(group, answer) for group, answer in zip(groups, answers, strict=True) if answer]
    verdicts = _verdicts(answered, scored)
    sides = rows["side"]
    verdicts = verdicts[sides[verdicts["a"]].array != sides[verdicts["b"]].array]
    verdicts = verdicts.merge(scored[[*PAIR, "score"]].rename(columns={"score": "local"}), how="left")
    verdicts["trust"] = _trust(verdicts, scored, rows, llm)
    if len(verdicts):
        usage.note_trust(verdicts["trust"].min())
    return with_texts(verdicts, requirements), usage


def combine(
    requirements: pd.DataFrame, scored: pd.DataFrame, verdicts: pd.DataFrame, threshold: float | None, weight: float
) -> pd.DataFrame:
    """The `scored` pairs and the model's new ones, with a `reason`. A pair without a verdict stays as it was."""
    pairs = scored.merge(verdicts[[*PAIR, "conflict", "duplicate", "reason", "trust"]], how="outer", on=PAIR)
    pairs = with_texts(pairs, requirements)
    foreign = is_foreign(requirements).to_numpy()
    weights = pairs["trust"] * np.where(foreign[pairs["a"]] | foreign[pairs["b"]], 1, weight)
    for ours, theirs in (("score", "conflict"), ("p_duplicate", "duplicate")):
        local = pairs[ours].fillna(0)  # a pair that was no candidate
        pairs[ours] = pooled(local, pairs[theirs], weights)
    is_conflict, is_duplicate = pairs["score"] >= (threshold or THRESHOLD), pairs["p_duplicate"] >= THRESHOLD
    labels = np.select([is_conflict, is_duplicate], ["conflict", "duplicate"], "neutral")
    finding_stands = pairs["label"].isin(["conflict", "duplicate"]) & (pairs["trust"] < TRUSTED_FROM)
    pairs["label"] = pairs["label"].mask((weights > 0) & ~finding_stands, labels)
    pairs["reason"] = pairs["reason"].where(weights > 0).fillna("")
    return pairs.dropna(subset="label").drop(columns=["conflict", "duplicate", "trust"]).reset_index(drop=True)


def _trust(verdicts: pd.DataFrame, scored: pd.DataFrame, rows: pd.DataFrame, llm: LlmOptions) -> pd.Series:
    """Claims count as far as the judge finds them plausible, and denials as far as the model bears out the judge.

    The judge cannot check the model on another language.
    """
    chances = scored["score"] + scored["p_duplicate"]
    # About one pair for each requirement, whatever the scale of this judge's scores.
    is_plausible = chances.rank(method="max", ascending=False) <= len(rows)
    judged = scored[PAIR].assign(is_plausible=is_plausible, is_finding=scored["label"] != "neutral")
    local = verdicts[PAIR].merge(judged, how="left").set_axis(verdicts.index)
    is_checkable = ~(verdicts["a"].map(rows["foreign"]) | verdicts["b"].map(rows["foreign"]))
    confidence = verdicts[["conflict", "duplicate"]].max(axis=1)

    is_claim = is_checkable & (confidence >= THRESHOLD)
    plausible_claims = (is_claim & local["is_plausible"].eq(True)).sum()
    surprises = BENEFIT_OF_THE_DOUBT + SURPRISES_PER_REQUIREMENT * len(rows)
    in_claims = trust_from((plausible_claims + surprises) / (is_claim.sum() + surprises), llm)

    is_finding = is_checkable & local["is_finding"].eq(True)
    borne_out = (confidence[is_finding] >= NAMED_FROM).mean() if is_finding.any() else 1
    in_denials = min(in_claims, trust_from(borne_out, llm))
    trust = pd.Series(np.where(is_claim, in_claims, in_denials), verdicts.index)
    return trust.where(is_checkable, trust_from(1, llm))


def _as_sent(requirements: pd.DataFrame, options: ConflictOptions, llm: LlmOptions) -> pd.DataFrame:
    """Each distinct requirement, by its position, in an order in which ids and the order of rows play no part."""
    rows = requirements.reset_index(drop=True)
    rows = rows.assign(list=specifications(rows, options), foreign=is_foreign(rows), key=rows["text"].map(text_key))
    rows["side"] = rows["file"].factorize(sort=True)[0] if options.across_files else rows.index
    same = ["list", "side", "key"] if options.across_files else ["list", "key"]
    rows = rows.sort_values(["text", "file"], kind="stable").drop_duplicates(same)

    last_headings = rows["section"].fillna("").map(lambda path: " > ".join(path.split(" > ")[-2:]))
    rows["heading"] = last_headings.map(lambda heading: sendable(heading, LONGEST_HEADING))
    if options.across_files:
        rows["heading"] = ("Document " + (rows["side"] + 1).astype(str) + " > " + rows["heading"]).str.rstrip(" >")
    longest = int(LONGEST_TEXT_SHARE * CONFLICTS.request_tokens(llm))
    rows["sent"] = rows["text"].map(lambda text: sendable(text, longest))
    return rows.assign(tokens=rows["sent"].map(count_tokens), heading_tokens=rows["heading"].map(count_tokens))


def _groups(
    rows: pd.DataFrame, local_findings: pd.DataFrame, options: ConflictOptions, llm: LlmOptions
) -> list[_Group]:
    """A list that fits in a request is read twice, since what a model notices depends on the order."""
    if len(rows) < 2:
        return []
    request_tokens = CONFLICTS.request_tokens(llm)
    if CONFLICTS.tokens + size_in_request(rows).sum() <= request_tokens:
        shuffled = rows.iloc[np.argsort(text_ids(rows["sent"]), kind="stable")]
        return [_numbered(rows.sort_values("sent", kind="stable")), _numbered(shuffled)]
    encoder = options.encoder or (MULTILINGUAL_ENCODER if rows["foreign"].any() else BUNDLED_RETRIEVER)
    vectors = embed(rows["text"].tolist(), encoder)
    groups = overlapping_groups(rows, vectors, request_tokens, CONFLICTS.tokens)
    ends = np.column_stack([rows.index.get_indexer(local_findings[side]) for side in PAIR])
    groups.append(leftover_group(rows, groups, ends[(ends >= 0).all(axis=1)], request_tokens, CONFLICTS.tokens))
    return [_numbered(rows.iloc[members].sort_values("sent", kind="stable")) for members in groups if len(members) > 1]


def _numbered(members: pd.DataFrame) -> _Group:
    members = members.sort_values("heading", kind="stable").assign(number=range(1, len(members) + 1))
    sections = [
        Section(heading=heading, requirements=dict(zip(part["number"], part["sent"], strict=True)))
        for heading, part in members.groupby("heading")
    ]
    return _Group(members.index.to_numpy(), RequirementList(sections=sections))


def _verdicts(answered: list[tuple[_Group, Answer[Finding]]], scored: pd.DataFrame) -> pd.DataFrame:
    """Where groups overlap, a pair is read several times. Silence is weaker evidence than a claim."""
    claims = _claims(answered)
    accepted = claims[claims["kind"] != "rejected"].sort_values("confidence", ascending=False, kind="stable")
    pairs = pd.concat([scored[PAIR], accepted[PAIR]]).drop_duplicates()
    members = [(position, number) for number, (group, _) in enumerate(answered) for position in group.positions]
    membership = pd.DataFrame(members, columns=["a", "group"], dtype=int)
    readings = pairs.merge(membership).merge(membership.rename(columns={"a": "b"}))
    first_claims = pd.concat([accepted, claims]).drop_duplicates([*PAIR, "group"])
    readings = readings.merge(first_claims, how="left").query("kind != 'rejected'")

    verdicts = {}
    for kind in ("conflict", "duplicate"):
        chances = readings["confidence"].where(readings["kind"] == kind, 0).groupby([readings["a"], readings["b"]])
        verdicts[kind] = (chances.max() + chances.mean()) / 2
    reasons = accepted.drop_duplicates(PAIR)[[*PAIR, "reason"]]
    return pd.DataFrame(verdicts).reset_index().merge(reasons, how="left").fillna({"reason": ""})


def _claims(answered: list[tuple[_Group, Answer[Finding]]]) -> pd.DataFrame:
    """A row for each finding. One with invented quotes is "rejected": its pair is neither found nor cleared."""
    claims = []
    for number, (group, answer) in enumerate(answered):
        position_of = dict(enumerate(group.positions, start=1))
        kinds = [*(finding.kind for finding in answer.items), *["rejected"] * len(answer.rejected)]
        for finding, kind in zip([*answer.items, *answer.rejected], kinds, strict=True):
            if finding.a not in position_of or finding.b not in position_of:
                continue
            ends = [(position_of[finding.a], finding.quote_a), (position_of[finding.b], finding.quote_b)]
            (a, quote_a), (b, quote_b) = sorted(ends)
            link = "and" if kind == "duplicate" else "against"
            reason = f'"{quote_a}" {link} "{quote_b}": {finding.reason}'
            claims.append((a, b, number, kind, finding.confidence / 100, reason))
    return pd.DataFrame(claims, columns=list(_CLAIM_TYPES)).astype(_CLAIM_TYPES)
