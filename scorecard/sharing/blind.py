"""The study under aliases, for a blind review.

It is a copy that is opened like any other study, so nothing that shows it can come upon a name or an answer.
"""

import re
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd

from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import printable
from scorecard.plan.digest import rules_sha256
from scorecard.plan.models.fields import folded
from scorecard.readers.files import Input
from scorecard.sharing.aliases import Aliases, harmless
from scorecard.sharing.carrying import carried_states
from scorecard.sharing.renaming import copy_of, names_in, renamer
from scorecard.study.carried_states import HIDDEN, with_states
from scorecard.study.case_ids import SHORT_ID
from scorecard.study.study import Study

UNTITLED = "Blind review"
_TITLES = ("Model", "Entry", "Option", "Contender")
# Such as T113, ticket-7 or a short id: a case that the room may want to look up afterwards.
_NUMBER_OF_A_CASE = re.compile(f"(?i)^([a-z]?[0-9]{{3,6}}|[ctq][0-9]+|{SHORT_ID})$|(?<=[-_ /#])[0-9]{{1,6}}$")


class Blinded(NamedTuple):
    """A study under aliases, and who is behind them."""

    study: Study
    names: dict[str, str]  # behind each alias, in the aliases' order


def blinded(study: Study, title: str = "", seed: str = "") -> Blinded:
    """`title` takes the place of the task. With the `seed` of an earlier version, the aliases are that version's."""
    found, aliases = names_in(study), Aliases([seed or seed_of(study)])
    names = aliases.of(found, study)
    names_behind = dict(zip(_aliases_for(study), aliases.shuffled(study.facts), strict=True))
    names["candidate"] |= {name: alias for alias, name in names_behind.items()}
    plain = harmless([study.task, study.version], found["candidate"])
    names["task"] = {study.task: printable(title.strip()) or (study.task if study.task in plain else UNTITLED)}
    names["version"] = {} if study.version in plain else {study.version: HIDDEN}
    # All or none, since the resamples follow their order.
    words = {_NUMBER_OF_A_CASE.sub("", case) for case in found["case"]}
    if found["case"].isdisjoint(found["candidate"]) and harmless(words, found["candidate"]) == words:
        names["case"] = {}
    rename = renamer(names)
    shown = copy_of(study, rename).load()
    # The original is at hand here, so its states are no hearsay.
    notices = [each for each in shown.notices if each.kind is not notes.AS_RECORDED or each in study.notices]
    if study.plan is None:  # a fixture has no place for either
        notices = [each.renamed({"file": lambda _: HIDDEN}) for each in study.notices]
        states = carried_states(study, rename, rules_sha256(shown.rules))
        shown = with_states(shown, states) if states else shown
    inputs = tuple(Input(f"original file {at}", file.sha256) for at, file in enumerate(_by_digest(study), start=1))
    shown = replace(shown, inputs=inputs, notices=(*notices, Notice(notes.BLIND)), is_blind=True)
    return Blinded(shown, names_behind)


def seed_of(study: Study) -> str:
    """Of the trials alone, so that new weights keep the aliases. Unlike the files' digests, no report prints it."""
    rows = pd.concat([study.trials[["candidate", "case"]], study.values.sort_index(axis="columns")], axis="columns")
    hashes = pd.util.hash_pandas_object(rows.set_axis(range(rows.shape[1]), axis="columns"), index=False)
    return str(hashes.to_numpy().sum())


def _by_digest(study: Study) -> list[Input]:
    """The plan first. The order of the others' names could be that of the candidates."""
    return [study.inputs[0], *sorted(study.inputs[1:], key=lambda file: file.sha256)]


def _aliases_for(study: Study) -> list[str]:
    """Under a title that no name has: Model A must not be taken for model-a."""
    taken, total = folded(" ".join(study.facts)), len(study.facts)
    title = next((title for title in _TITLES if folded(title) not in taken), "Alias")
    if total <= len(ascii_uppercase):
        return [f"{title} {letter}" for letter in ascii_uppercase[:total]]
    return [f"{title} {number:0{len(str(total))}d}" for number in range(1, total + 1)]
