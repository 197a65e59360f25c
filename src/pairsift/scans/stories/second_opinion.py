"""A language model names the leading groups, and merges or splits them, from samples of their quotes."""

import numpy as np
import pandas as pd

from pairsift.core.pairs import text_key
from pairsift.llm.asking import ask
from pairsift.llm.options import LlmOptions
from pairsift.llm.prompts import count_tokens, sendable
from pairsift.llm.stories import STORIES, Problem, Samples
from pairsift.llm.trust import BENEFIT_OF_THE_DOUBT, TRUSTED_FROM, trust_from
from pairsift.llm.usage import Usage
from pairsift.scans.stories.groups import ProblemGroups
from pairsift.scans.stories.mentions import Mentions
from pairsift.scans.stories.naming import LONGEST_NAME
from pairsift.scans.stories.quoting import shortened
from pairsift.scans.stories.samples import fit_requests, sample_quotes
from pairsift.scans.stories.scan import LISTED_OF_EACH_APP

NAME_TOKENS = 20
KNOWN_NAMES_SHARE = 0.25  # of a request


def revise_groups(
    mentions: Mentions, groups: ProblemGroups, reviews: pd.DataFrame, listed: int, llm: LlmOptions
) -> tuple[ProblemGroups, Usage]:
    """The groups after the model has read those of the `listed` largest that nobody has edited yet.

    It cannot change an edited group, but it can add to one by its name.
    """
    members = _members_to_read(mentions, groups, listed)
    parts, questions = [], []
    for app, of_app in members.groupby("app"):
        names = _names_to_send(_known_numbers(groups, app), groups, llm)
        room = STORIES.request_tokens(llm) - STORIES.tokens - count_tokens('","'.join(names))
        for part in fit_requests(sample_quotes(of_app, mentions, reviews["text"], room), mentions.vectors, room):
            numbered = part.assign(number=range(1, len(part) + 1))
            quotes = [rows.set_index("number")["quote"].to_dict() for _, rows in numbered.groupby("group", sort=False)]
            parts.append(numbered)
            questions.append(Samples(known_problems=names, groups=quotes))
    answers, usage = ask(STORIES, questions, llm)
    answered = [_with_names(part, answer.items) for part, answer in zip(parts, answers, strict=True) if answer]
    if not answered:
        return groups, usage
    # Later scans build on these groups, so a model that is not trusted changes none of them.
    is_trusted = trust_from(_agreement(answered, mentions.vectors, groups), llm) >= TRUSTED_FROM
    usage.note_trust(float(is_trusted))
    for samples in answered if is_trusted else []:
        groups = _regrouped(groups, _named_members(members, samples, mentions.vectors, groups))
    return groups, usage


def _members_to_read(mentions: Mentions, groups: ProblemGroups, listed: int) -> pd.DataFrame:
    """Merged groups keep their ranks here, or each rerun would find a few more groups among the largest."""
    table = mentions.table.join(groups.members.set_index("key")["group"], on="key")
    sizes = table.groupby("group").agg(app=("app", "first"), reviews=("review", "nunique"), key=("key", "min"))
    ranked = sizes.sort_values(["reviews", "key"], ascending=[False, True])
    leads = (np.arange(len(ranked)) < listed) | (ranked.groupby("app").cumcount() < min(listed, LISTED_OF_EACH_APP))
    unedited = [number for number in ranked.index[leads] if not groups.groups[number].edited_by]
    return table[table["group"].isin(unedited)]


def _known_numbers(groups: ProblemGroups, app: str) -> dict[str, int]:
    """An app's edited groups by the `text_key` of their names, oldest first."""
    return {
        text_key(group.name): number
        for number, group in sorted(groups.groups.items())
        if group.app == app and group.edited_by and not (group.merged_into or group.vague or group.dismissed)
    }


def _names_to_send(known: dict[str, int], groups: ProblemGroups, llm: LlmOptions) -> list[str]:
    names = [sendable(groups.groups[number].name, NAME_TOKENS) for number in known.values()]
    tokens = np.cumsum([count_tokens(name) + 1 for name in names])
    return names[: np.count_nonzero(tokens <= KNOWN_NAMES_SHARE * STORIES.request_tokens(llm))]


def _with_names(samples: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """The `name` is blank for a quote that the model left out."""
    name_of = {number: shortened(item.name, LONGEST_NAME) for item in reversed(problems) for number in item.quotes}
    return samples.assign(name=samples["number"].map(name_of).fillna(""))


def _agreement(answered: list[pd.DataFrame], vectors: np.ndarray, groups: ProblemGroups) -> float:
    """The share of quotes that are kept with their nearest in a group, less the share put with their farthest."""
    is_kept, is_lumped = [True] * BENEFIT_OF_THE_DOUBT, [False] * BENEFIT_OF_THE_DOUBT
    for samples in answered:
        specific = samples[[not groups.groups[number].vague for number in samples["group"]]]
        names, numbers = specific["name"].map(text_key).to_numpy(), specific["group"].to_numpy()
        points = vectors[specific.index].astype(np.float32)
        for row, similarities in enumerate(points @ points.T):
            others = [other for other in np.argsort(-similarities) if other != row]
            if not others:
                continue
            nearest, farthest = others[0], others[-1]
            if numbers[nearest] == numbers[row]:
                is_kept.append(bool(names[row]) and names[nearest] == names[row])
            if numbers[farthest] != numbers[row]:
                is_lumped.append(bool(names[row]) and names[farthest] == names[row])
    return float(np.mean(is_kept) - np.mean(is_lumped))


def _named_members(
    members: pd.DataFrame, samples: pd.DataFrame, vectors: np.ndarray, groups: ProblemGroups
) -> pd.DataFrame:
    """The members of the sampled groups, each with the `name` of its group's nearest named sample, or a blank."""
    named = members[members["group"].isin(samples["group"])].assign(name="")
    for number, examples in samples[samples["name"] != ""].groupby("group"):
        if not groups.groups[number].vague:  # vague complaints are not alike, so one says nothing about the next
            rows = named.index[named["group"] == number]
            similarities = vectors[rows].astype(np.float32) @ vectors[examples.index].astype(np.float32).T
            named.loc[rows, "name"] = examples["name"].to_numpy()[similarities.argmax(axis=1)]
        named.loc[examples.index, "name"] = examples["name"].to_numpy()
    return named


def _regrouped(groups: ProblemGroups, named: pd.DataFrame) -> ProblemGroups:
    """Each group takes its members' commonest name and sheds the others. Groups of one name are then merged."""
    known = _known_numbers(groups, named["app"].iloc[0])
    pieces = named.groupby(["group", "name"])["key"].agg(keys=list, size="size").reset_index()
    seen = set()
    for piece in pieces.sort_values(["size", "name", "group"], ascending=[False, True, True]).itertuples():
        number, group = piece.group, groups.groups[piece.group]
        if not piece.name:
            groups = groups.renamed(number, group.name, "model")  # so that it is not asked about again
            continue
        if number in seen or group.vague:
            counted_in = group.merged_into or number
            groups = groups.split(counted_in, piece.keys, piece.name, "model")
            number = groups.last_number
        else:
            seen.add(number)
            groups = groups.renamed(number, piece.name, "model")
        namesake = known.setdefault(text_key(piece.name), number)
        if namesake != number:
            groups = groups.merged(number, namesake, "model")
    return groups
