"""A copy of a study that is safe to share, with the same figures, and the way back from it."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd

from scorecard.building.aliases import Aliases, Key, Names, giving_nothing_away, is_plain, is_plain_slice
from scorecard.building.plan_text import plan_text
from scorecard.building.proposal import PLACEHOLDER_NOTE
from scorecard.building.sources import Written
from scorecard.building.table_files import as_csv, with_trial_ids
from scorecard.sources import study_files
from scorecard.sources.cells import NOT_RECORDED, converted
from scorecard.sources.ids import file_stem
from scorecard.sources.load import Opened
from scorecard.sources.mapping import SUCCESS_IS_NO_ERROR
from scorecard.sources.study_zip import zip_of_files
from scorecard.sources.table import squashed
from scorecard.study import limits
from scorecard.study.columns import FILE_NAME, INPUT_DIGEST, KEYS, ROLES
from scorecard.study.errors import Problems, refusal
from scorecard.study.fixture import STRUCTURED_OUTPUT, TOOL_CALLING, Fixture
from scorecard.study.plan import Plan
from scorecard.study.rules import ERRORED
from scorecard.study.study import Study
from scorecard.study.wording import count

Rename = Callable[[str, str], str]  # from a kind of name and a name, to the new name
_LABELS = ("metric", "column", "scenario", "capability", "unit")
_TRIALS = "trials.csv"
_IS_A_COPY = "This is an anonymized copy."


class Copy(NamedTuple):
    name: str  # of the plan or the fixture
    document: bytes
    files: dict[str, bytes]

    def as_zip(self) -> bytes:
        return zip_of_files(self.name, self.document, self.files)


class Anonymized(NamedTuple):
    copy: Copy
    key: Key
    kept: list[str]  # the labels that stay as they were written


def anonymize(opened: Opened) -> Anonymized:
    study, written = opened.study, _as_written(opened)
    found: dict[str, set[str]] = defaultdict(set)

    def collect(kind: str, name: str) -> str:
        found[kind].add(name)
        return name

    _renamed(written, study, collect)
    if not _is_fixture(written):
        for kind in (*KEYS, "error"):
            found[kind] |= set(study.trials[kind].cat.categories)
        found["slice"] = {label for column in study.case_labels for label in study.case_labels[column].unique()}
        found["cluster"] = set(_own_clusters(study))
    aliases = Aliases(file.sha256 for file in study.inputs)
    labels = {label for kind in _LABELS for label in found[kind]}
    harmless = partial(
        giving_nothing_away,
        secrets=_secrets(found, study),
        whole_secrets=[case for case in found["case"] | found["cluster"] if len(case) > 3],
    )
    kept = harmless(labels)
    # A capability that no gate asks for helps no reader, and may be one vendor's.
    kept -= found["capability"] - set(study.rules.requirements.capabilities or ())
    kept |= {STRUCTURED_OUTPUT, TOOL_CALLING, ERRORED}
    # A deployment is often a vendor's name, and a slice may be a customer's.
    stays = dict.fromkeys(_LABELS, kept) | {
        "deployment": set(filter(is_plain, found["deployment"])),
        "slice": harmless(filter(is_plain_slice, found["slice"])),
    }
    for kind, names in found.items():
        aliases.replace(kind, names, kept=stays.get(kind, ()), in_order=kind == "case")
    aliases.names["version"] = {study.version: f"anonymized-{aliases.tag}"}
    aliases.names["task"] = {study.task: "Anonymized study"}
    notes = [note for note in study.notes if note in (SUCCESS_IS_NO_ERROR, PLACEHOLDER_NOTE)]
    if hidden := len(study.notes) - len(notes):
        notes.append(
            f"{_IS_A_COPY} The original has {count(hidden, 'caveat')} on how its trials were read, "
            "such as what was left out, which only its owner can see."
        )
    copy = _copy(written, study, aliases.names, notes)
    return Anonymized(copy, aliases.key(study.notes), sorted(kept & labels | stays["slice"]))


def _secrets(found: dict[str, set[str]], study: Study) -> set[str]:
    """The names of which no part may stay in a label."""
    stems = {file_stem(file.name) for file in study.inputs[1:]}
    vendors = {name for name in found["deployment"] if not is_plain(name)}
    proper_names = {word for word in re.findall(r"\w+", study.task) if word[0].isupper()}
    customers = {value for value in found["slice"] if not is_plain_slice(value)}
    return {*customers, *found["candidate"], *found["owner"], *study.names_in_files, *stems, *vendors, *proper_names}


def restore(opened: Opened, key: Key, place: str) -> Copy:
    if opened.study.version not in key.names.get("version", {}):
        versions = " or ".join(key.names.get("version", {})) or "unknown"
        message = f"this key is for the study whose version is {versions}, and that is not this one."
        raise refusal(place, f"{message} Use the key that was written with it, or change its version back.")
    added = [note for note in opened.study.notes if not note.startswith(_IS_A_COPY)]
    notes = [note[: limits.TEXT_LENGTH] for note in dict.fromkeys([*key.notes, *added])]
    return _copy(_as_written(opened), opened.study, key.names, notes)


def _as_written(opened: Opened) -> Written:
    """In the models' spelling, and without comments."""
    data = study_files.document_of(opened.file, Problems()).data
    model = Plan if "format" in data else Fixture
    return model.model_validate(data).model_dump(mode="json", exclude_unset=True)


def _is_fixture(written: Written) -> bool:
    return "format" not in written


def _copy(written: Written, study: Study, names: Names, notes: list[str]) -> Copy:
    def rename(kind: str, name: str) -> str:
        return names.get(kind, {}).get(name, name)

    document = _renamed(written, study, rename)
    if _is_fixture(written):
        return Copy("study.json", (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode(), {})
    table, has_errors = _trials(study, rename)
    source = {"path": _TRIALS} | ({"columns": {"error": "error"}} if has_errors else {})
    document |= {"trials": [source]} | ({"notes": notes} if notes else {})
    return Copy("study.yaml", plan_text(document).encode(), {_TRIALS: as_csv(table)})


def _renamed(written: Written, study: Study, rename: Rename) -> Written:
    return _fixture(written, rename) if _is_fixture(written) else _plan(written, study, rename)


def _each(entry: Written, rename: Rename, **kinds: str) -> Written:
    """The entry, with the names under those keys renamed as that kind."""
    renamed = dict(entry)
    for key, kind in kinds.items():
        if isinstance(value := entry.get(key), list):
            renamed[key] = sorted(rename(kind, name.strip()) for name in value)
        elif value is not None:
            renamed[key] = rename(kind, value.strip())
    return renamed


def _facts(facts: Written, rename: Rename) -> Written:
    renamed = _each(facts, rename, deployment="deployment", capabilities="capability")
    renamed.pop("prices", None)  # they name the model, and are in the trials' cost already
    if "evidence" in facts:
        renamed["evidence"] = _each(facts["evidence"], rename, owner="owner", uri="uri", missing_items="item")
    return renamed


def _fixture(fixture: Written, rename: Rename) -> Written:
    decision = _each(
        fixture["decision"], rename, task="task", required_capabilities="capability", allowed_deployments="deployment"
    )
    decision["sensitivity_weights"] = [_each(each, rename, name="scenario") for each in decision["sensitivity_weights"]]
    candidates = []
    for candidate in fixture["candidates"]:
        trials = [_each(trial, rename, trial_id="trial", case_id="case") for trial in candidate["trials"]]
        trials.sort(key=lambda trial: (trial["case_id"], trial["trial_id"]))
        # In one order of keys, since a candidate's own would show which program wrote it.
        renamed = {"id": rename("candidate", candidate["id"])} | _facts(
            {key: candidate[key] for key in candidate if key != "id"}, rename
        )
        candidates.append(renamed | {"trials": [dict(sorted(trial.items())) for trial in trials]})
    candidates.sort(key=lambda candidate: candidate["id"])
    return {"version": rename("version", fixture["version"]), "decision": decision, "candidates": candidates}


def _plan(plan: Written, study: Study, rename: Rename) -> Written:
    def weights(given: Written) -> Written:
        return {rename("metric", name): weight for name, weight in given.items()}

    renamed = {
        key: value
        for key, value in _each(plan, rename, version="version", task="task", incumbent="candidate").items()
        if key not in ("trials", "notes")
    }
    renamed["metrics"] = {}
    for name, metric in plan["metrics"].items():
        new, column = rename("metric", name), _column(study.rules.metrics[name].column, rename)
        rest = {
            key: value
            for key, value in _each(metric, rename, proves="capability", unit="unit").items()
            if key != "column"
        }
        per = {"per": _column(metric["per"], rename)} if "per" in metric else {}
        renamed["metrics"][new] = ({} if column == new else {"column": column}) | rest | per
    renamed |= _roles(plan, renamed["metrics"], study, rename)
    if study.rules.slices:
        renamed["slices"] = [_case_column(column, study, rename) for column in study.rules.slices]
    if study.rules.cluster:
        renamed["cluster"] = _case_column(study.rules.cluster, study, rename)
    renamed |= {key: weights(plan[key]) for key in ("weights", "weight_ranges") if key in plan}
    if "scenarios" in plan:
        renamed["scenarios"] = {rename("scenario", name): weights(each) for name, each in plan["scenarios"].items()}
    if "requirements" in plan:
        renamed["requirements"] = _each(
            plan["requirements"], rename, capabilities="capability", deployments="deployment"
        )
    if study.must_pass:  # by id, since the column that marked them is not copied
        renamed["requirements"]["must_pass"] = {"cases": sorted(rename("case", case) for case in study.must_pass)}
    if "candidates" in plan:
        renamed["candidates"] = dict(
            sorted((rename("candidate", name), _facts(facts, rename)) for name, facts in plan["candidates"].items())
        )
    return renamed


def _roles(plan: Written, metrics: Written, study: Study, rename: Rename) -> Written:
    """Which metric is success and which the cost is often told by names, and those may have changed."""
    rules, roles = study.rules, {}
    is_renamed = any(
        name not in metrics or _column(metric.column, rename) != metric.column for name, metric in rules.metrics.items()
    )
    if ("success_metric" in plan or is_renamed) and not rules.success.per:
        roles["success_metric"] = rename("metric", rules.success.name)
    if rules.cost_metric:
        roles["cost_metric"] = rename("metric", rules.cost_metric)
    return roles


def _own_clusters(study: Study) -> "pd.Series[str]":
    """Empty where the plan has no cluster, or where its column is copied as a slice anyway."""
    is_absent = study.clusters is None or study.rules.cluster in study.rules.slices
    return pd.Series([], dtype="str") if is_absent else pd.Series(study.clusters, dtype="str")


def _case_column(title: str, study: Study, rename: Rename) -> str:
    new = rename("column", title)
    taken = (*ROLES, INPUT_DIGEST, FILE_NAME, ERRORED, *(rename("column", column) for column in study.values.columns))
    return f"case.{new}" if squashed(new) in map(squashed, taken) else new


def _column(title: str, rename: Rename) -> str:
    new = rename("column", title)
    return f"value.{new}" if squashed(new) in map(squashed, (*ROLES, INPUT_DIGEST)) else new


def _trials(study: Study, rename: Rename) -> tuple[pd.DataFrame, bool]:
    # Numbered before renaming, so that no number meets a real id when the names are restored.
    ids = with_trial_ids(study.trials[[*KEYS, "error"]].astype("str"))
    table = pd.DataFrame({kind: converted(ids[kind], partial(rename, kind)).astype("str") for kind in ids.columns})
    values, errored, errors = study.values, study.trials[ERRORED], table.pop("error")
    is_derived = ERRORED in values and bool(((values[ERRORED] == errored) | values[ERRORED].isna()).all())
    if is_derived:
        errors = errors.where(values[ERRORED].notna(), NOT_RECORDED)
    elif ERRORED in values and errored.any():
        message = "a metric reads errored, which some sources derive and others hold. Map it to error in all of them."
        raise refusal(study.inputs[0].name, message)
    values = values.drop(columns=[ERRORED] if is_derived else []).rename(columns=lambda title: _column(title, rename))
    has_errors = bool(is_derived or errored.any())
    described = [(title, "slice", labels) for title, labels in study.case_labels.items()]
    if len(clusters := _own_clusters(study)):
        described.append((study.rules.cluster, "cluster", clusters))
    for title, kind, labels in described:
        aliased = converted(labels, partial(rename, kind)).astype("str")
        table[_case_column(str(title), study, rename)] = aliased.to_numpy()[study.trials["case"].cat.codes]
    table = pd.concat([table, values, *([errors] if has_errors else [])], axis="columns")
    return table.sort_values(KEYS, kind="stable"), has_errors
