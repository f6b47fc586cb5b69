"""A study written again under other names, with only what its figures need."""

import hashlib
import json
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import ERRORED, FILE_NAME, INPUT_DIGEST, KEYS, ROLES, WON
from scorecard.base.errors import refusal
from scorecard.base.notices import notes
from scorecard.loading import load_study
from scorecard.plan.column_units import unit_in_name
from scorecard.plan.digest import rules_sha256
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.validation import Written
from scorecard.plan.to_rules import rules_without_trials
from scorecard.plan.yaml_text import plan_text
from scorecard.readers.cells.errors import NOT_RECORDED, is_timeout
from scorecard.readers.cells.texts import converted
from scorecard.readers.files import File, Uploads
from scorecard.readers.table import title_key
from scorecard.readers.tables.writing import as_csv, with_trial_ids
from scorecard.sharing.aliases import NamesByKind, NewNames
from scorecard.sharing.carrying import Rename, carried_answers, carried_states, carried_unit, what_was_settled
from scorecard.study.pairs import pair_table
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.study.study_zip import zip_of_files
from scorecard.study.summaries import Summaries

_TRIALS = "trials.csv"
_NAMES_AT_THE_TOP = {
    "version": "version",
    "task": "task",
    "incumbent": "candidate",
    "success_metric": "metric",
    "cost_metric": "metric",
}
_LEFT_OUT = "left out"
_ABOUT_THE_PROJECT = (
    *("checks", "subject", "author", "anchors", "dataset_version", "grader_version"),
    *("trusted_keys", "release"),
)


class Copy(NamedTuple):
    """The files of a study that was written again."""

    name: str  # of the plan or the fixture
    document: bytes
    files: dict[str, bytes]

    def as_zip(self) -> bytes:
        return zip_of_files(self.name, self.document, self.files)

    def load(self) -> Study:
        return load_study(File(self.name, self.document), Uploads(self.files))


def names_in(study: Study) -> NamesByKind:
    """Every name that a copy would hold."""
    found: NamesByKind = defaultdict(set)

    def collect(kind: str, name: str) -> str:
        found[kind].add(name)
        return name

    if study.plan is None:
        _fixture(written_form(study), collect)
    else:
        _plan(study.plan, study, collect)
        what_was_settled(study.plan, study, collect, partial(_column, rename=collect))
        for kind in KEYS[:1] if study.summaries else KEYS:
            found[kind] |= set(study.trials[kind].unique())
        for error in study.trials["error"].unique():
            _error(error, collect)
        found["slice"] = {label for column in study.case_labels for label in study.case_labels[column].unique()}
        found["cluster"] = set(_own_clusters(study))
    carried_states(study, collect, rules_sha256(study.rules))
    return found


def copy_of(study: Study, rename: Rename) -> Copy:
    """In the format that the study came in."""
    if study.plan is None:
        fixture = _fixture(written_form(study), rename)
        return Copy("study.json", (json.dumps(fixture, indent=1, ensure_ascii=False) + "\n").encode(), {})
    document = _plan(study.plan, study, rename)
    sources, files = _sources(study.plan, study, rename)
    rules = rules_without_trials(Plan.model_validate(document | {"trials": sources}))
    if states := carried_states(study, rename, rules_sha256(rules)):
        sources[0]["copy_of"]["states"] = states.model_dump(mode="json", exclude_defaults=True)
    return _over_tables(document, sources, files)


def with_files(study: Study) -> Study:
    """The study itself or, where its trials came as a DataFrame or from a build, one that has them as a file."""
    if study.plan is None or (study.frame is None and study.build is None):
        return study
    rename, written = renamer({}), written_form(study)
    own = {key: written[key] for key in (*_ABOUT_THE_PROJECT, "answers") if key in written}
    return _over_tables(_plan(study.plan, study, rename) | own, *_sources(study.plan, study, rename)).load()


def _sources(plan: Plan, study: Study, rename: Rename) -> tuple[list[Written], dict[str, bytes]]:
    tables = {_TRIALS: _summaries(study, study.summaries, rename)} if study.summaries else _trials(study, rename)
    files = {name: as_csv(table) for name, (table, _) in tables.items()}
    sources: list[Written] = [
        {"path": name} | layout | {"copy_of": {"sha256": hashlib.sha256(files[name]).hexdigest()}}
        for name, (_, layout) in tables.items()
    ]
    sources[0]["copy_of"] |= what_was_settled(plan, study, rename, partial(_column, rename=rename))
    return sources, files


def renamer(names: NewNames) -> Rename:
    return lambda kind, name: names.get(kind, {}).get(name, name)


def _over_tables(plan: Written, sources: list[Written], files: dict[str, bytes]) -> Copy:
    return Copy("study.yaml", plan_text(plan | {"trials": sources}).encode(), files)


def _error(text: str, rename: Rename) -> str:
    """A timeout's alias still says that it is one."""
    return rename("timeout" if is_timeout(text) else "error", text)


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
    for key in ("prices", "cost_factor"):  # they are in the trials' cost already, and prices name the model
        renamed.pop(key, None)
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


def _plan(checked: Plan, study: Study, rename: Rename) -> Written:
    plan = written_form(study)

    def weights(given: Written) -> Written:
        return {rename("metric", name): weight for name, weight in given.items()}

    renamed = {
        key: value
        for key, value in _each(plan, rename, **_NAMES_AT_THE_TOP).items()
        if key not in ("trials", "labels", "envelopes", "notes", "answers", *_ABOUT_THE_PROJECT)
    }
    if "cases" in plan:
        listed = study.rounds.schedule.cases if study.rounds else plan["cases"]  # the first lacks what is excluded
        renamed["cases"] = sorted({rename("case", study.case_called(case)) for case in listed})
    if own := [rename("note", each.text)[: limits.TEXT_LENGTH] for each in study.notices if each.kind is notes.OWN]:
        renamed["notes"] = own
    if checks := study.rules.protocol.checks:  # each stays a gate or an open point, without its paths and questions
        bare = {"owner": _LEFT_OUT, "kind": "manual", "ask": _LEFT_OUT}
        renamed["checks"] = [
            {"id": rename("check", each.id), **bare, "each_candidate": each.each_candidate} for each in checks
        ]
    if answers := carried_answers(study.rules.answers, study, rename):
        renamed["answers"] = answers
    renamed["metrics"] = {}
    for name, metric in plan["metrics"].items():
        new, column = rename("metric", name), _column(study.rules.metrics[name].written.column, rename)
        rest = {
            key: value
            for key, value in _each(metric, rename, proves="capability", against="candidate").items()
            if key != "column"
        }
        if unit := metric.get("unit") or (new != name and unit_in_name(checked, name)):
            rest["unit"] = carried_unit(unit, rename)
        others = {key: _column(metric[key], rename) for key in ("per", "checked_by") if key in metric}
        renamed["metrics"][new] = ({} if column in (new, WON) else {"column": column}) | rest | others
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
        name not in metrics or _column(metric.written.column, rename) != metric.written.column
        for name, metric in rules.metrics.items()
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
    taken = (
        *ROLES,
        INPUT_DIGEST,
        FILE_NAME,
        ERRORED,
        *(pair_table.TITLES if study.pairs else ()),
        *(rename("column", column) for column in study.rules.written_columns),
    )
    return f"case.{new}" if title_key(new) in map(title_key, taken) else new


def _column(title: str, rename: Rename) -> str:
    new = rename("column", title)
    return f"value.{new}" if title_key(new) in map(title_key, (*ROLES, INPUT_DIGEST)) else new


def _summaries(study: Study, summaries: Summaries, rename: Rename) -> tuple[pd.DataFrame, Written]:
    """The table, and the keys by which a source reads it."""
    names = study.trials["candidate"].astype("str")
    table = study.values[study.rules.written_columns].rename(columns=lambda title: _column(title, rename))
    cases = "cases"
    while title_key(cases) in map(title_key, table.columns):
        cases = f"all {cases}"
    table.insert(0, cases, names.map(summaries.cases).astype("Int64"))
    table.insert(0, "candidate", names.map(partial(rename, "candidate")))
    return table.sort_values("candidate"), {"summary": {"cases": cases}}


def _trials(study: Study, rename: Rename) -> dict[str, tuple[pd.DataFrame, Written]]:
    """The single trials and the comparisons, as far as it has them, each with the keys by which a source reads it."""
    # Numbered before renaming, so that no number meets a real id when the names are restored.
    ids = with_trial_ids(study.trials[[*KEYS, "error"]].astype("str"))
    table = pd.DataFrame({kind: converted(ids[kind], partial(rename, kind)).astype("str") for kind in KEYS})
    errors = converted(ids["error"], partial(_error, rename=rename)).astype("str").rename("error")
    values, errored = study.values[study.rules.written_columns], study.trials[ERRORED]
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
    tables = {}
    if study.pairs and study.comparisons:
        names = [rename("candidate", name) for name in study.comparisons.names]
        cases = table[study.pairs.first].drop(columns=["candidate", "trial"])
        tables[pair_table.FILE] = pair_table.pair_table(study.comparisons, names, cases)
        table, values = table[: study.pairs.singles], values[: study.pairs.singles].drop(columns=WON)
    table = pd.concat([table, values, *([errors[: len(table)]] if has_errors else [])], axis="columns")
    layout = {"columns": {"error": "error"}} if has_errors else {}
    return ({_TRIALS: (table.sort_values(KEYS, kind="stable"), layout)} if len(table) else {}) | tables
