"""What reading a study reports without asking: what was left out or assumed. No note excuses a figure."""

from scorecard.base.notices.notice import Holds, Notice, NoticeKind, Severity

BY_CODE: dict[str, NoticeKind] = {}


def _note(
    code: str,
    wording: str,
    severity: Severity = "note",
    *,
    text_is: Holds = "text",
    names_are: Holds = "text",
    detail: str = "",
    is_a_caveat: bool = False,
) -> NoticeKind:
    BY_CODE[code] = NoticeKind(
        code, wording, severity, text_is=text_is, names_are=names_are, detail=detail, is_a_caveat=is_a_caveat
    )
    return BY_CODE[code]


# Warnings stand beside the winner.

PLACEHOLDER = _note(
    "placeholder",
    "The weight is on a placeholder that everyone gets in full, so the ranking says nothing yet.",
    "warning",
)
SUCCESS_IS_NO_ERROR = _note(
    "success_is_no_error",
    "Success here only means that there was no error, and says nothing of the answers.",
    "warning",
)
RULES_CHANGED_LATE = _note("rules_changed_late", "The rules were changed after a ranking had been seen.", "warning")
WARNINGS = (PLACEHOLDER, SUCCESS_IS_NO_ERROR, RULES_CHANGED_LATE)
# A stored plan may have a warning among its notes, in any wording that it ever had.
_BY_WORDING = {kind.wording: kind for kind in WARNINGS} | {
    "task_success only means that there was no error, and says nothing of the answers.": SUCCESS_IS_NO_ERROR
}

# Plans and copies

OWN = _note("plan_note", "{text}", text_is="note", is_a_caveat=True)
AS_RECORDED = _note(
    "as_recorded",
    "This is a copy. The states of its checks, its freeze and its signatures are those that the original had. "
    "Only the original can prove them.",
    is_a_caveat=True,
)
OF_A_BUILD = _note(
    "build", "The trials of {who} are one build's, in place of any that the plan names.", is_a_caveat=True
)
BLIND = _note("blind", "This is a blind review: the candidates' names and answers are hidden.", is_a_caveat=True)

# Judges and people's labels

JUDGED = _note("judged", "A model gave the scores of {metric}.")
LABELS_UNMATCHED = _note(
    "labels_unmatched", "{file} has labels in {rows} for trials that are not in this study.", is_a_caveat=True
)
LABELS_WAITING = _note(
    "labels_waiting",
    "Some labels of {names} do not count yet, because answers before them in the random draw have none: a round is "
    "unfinished, or the trials have changed. The Label page asks only for the missing ones.",
    names_are="candidate",
    is_a_caveat=True,
)
LABELS_PICKED = _note(
    "labels_picked", "The labels of {trials} for {metric} are left out, since they were not drawn at random."
)

# Copies that earlier releases wrote hold these.

HIDDEN_NOTES = _note(
    "hidden_notes",
    "This is an anonymized copy. The original has {caveats} on how its trials were read, such as what was left out, "
    "which only its owner can see.",
)
SIGNATURES_HELD = _note(
    "signatures_held",
    "This is an anonymized copy. It cannot carry signatures. All held in the original, so that gate is left out.",
)
SIGNATURES_FAILED = _note(
    "signatures_failed",
    "This is an anonymized copy. It cannot carry signatures. Some did not hold in the original, so nobody passes "
    "that gate.",
    is_a_caveat=True,
)
ON_A_COPY = _note("on_a_copy", "{text}", text_is="note", is_a_caveat=True)
OF_ANONYMIZED_COPIES = (HIDDEN_NOTES, SIGNATURES_HELD, SIGNATURES_FAILED, ON_A_COPY)

# Files

ENCODING = _note(
    "encoding", "{file} is not UTF-8 and was read as {text}. If names look wrong, save it as UTF-8.", text_is="own"
)
ABOVE_HEADER = _note("above_header", "{file}: {rows} above the header, which is in row {number}, not read.")
HEADER_AGAIN = _note("header_again", "Left out of {file}: {rows} where the header stands again.")
RECORDS_UNDER = _note("records_under", "{file}: the trials are the records under {quoted}.")
NO_ENVELOPE = _note(
    "no_envelope", "No file matches the envelope {quoted}. It belongs with the trial files.", text_is="file"
)
BAD_ENVELOPE = _note("bad_envelope", "{file} {text}, so it signs nothing.", text_is="own")
SIGNED_NOT_READ = _note(
    "signed_not_read", "Signed, but not among the trial files that were read: {names}.", names_are="file"
)
NO_TIME_ZONE = _note("no_time_zone", "{file} has times without a zone. They are read as UTC.")

# Rows and columns

ROWS_LEFT_OUT = _note("rows_left_out", "{file}: the plan's filter leaves out {count} of {rows_in_all}.")
CANDIDATES_LEFT_OUT = _note(
    "candidates_left_out",
    "The plan's filter leaves out every trial of {quoted_names}.",
    names_are="candidate",
    is_a_caveat=True,
)
CASES_EXCLUDED = _note(
    "cases_excluded",
    "The plan excludes {case_names}, {quoted_names} ({trials}): {text}",
    text_is="note",
    names_are="case",
    is_a_caveat=True,
)
CANDIDATES_JOINED = _note(
    "candidates_joined",
    "The plan counts {quoted_names} as one candidate, {quoted}.",
    text_is="candidate",
    names_are="candidate",
)
TOTALS_LEFT_OUT = _note("totals_left_out", "Left out of {file}: {rows} of totals, such as {quoted}.")
HIDDEN_LEFT_OUT = _note("hidden_left_out", "Left out of {file}: {rows} that the workbook hides.")
COPIES_LEFT_OUT = _note("copies_left_out", "Left out of {file}: the copies of {rows}.")
RERUN_LEFT_OUT = _note("rerun_left_out", "Left out: {trials} that ran failed cases again ({whose}).")
SUCCESS_EQUALS = _note(
    "success_equals", "A trial is a success where the column {title} equals {quoted_names}.", names_are="column"
)
SUCCESS_COLUMN = _note("success_column", "Success is read from the column {title}.")
VALUES_UNREAD = _note(
    "values_unread", "No metric reads {quoted_names} under values, so that changes nothing.", names_are="column"
)
COLUMN_ABSENT = _note(
    "column_absent", "There is no column {title} in {names}, so those trials have no value for it.", names_are="file"
)
READ_AS_UNKNOWN = _note(
    "read_as_unknown", "The column {title} is 0 or less in {trials} of {who}, which counts as not recorded."
)

# Comparisons

QUESTION_COLUMN = _note("question_column", "{file}: the case of each comparison is read from the column {title}.")
NO_QUESTIONS = _note(
    "no_questions",
    "No column of {file} says which question was asked, so each comparison counts as a case of its own. If several "
    "share a question, the ranges are too narrow.",
    is_a_caveat=True,
)
AGAINST_ITSELF = _note("against_itself", "Left out of {file}: {rows} with one candidate on both sides ({who}).")
VERDICTS_SKIPPED = _note(
    "verdicts_skipped",
    "The column {title} of {file} is read as no verdict in {rows}, such as {quoted}.",
    text_is="message",
)

# Prices

PRICES_UNREAD = _note(
    "prices_unread", "The plan declares prices, but no metric reads the cost, so they change nothing."
)
PRICED = _note("priced", "The cost of {who} comes from the plan's prices, not from the files.")
COST_FACTOR = _note(
    "cost_factor", "The plan counts the cost of {who} as {number} times what was measured.", is_a_caveat=True
)
NO_TOKENS_TO_PRICE = _note(
    "no_tokens_to_price",
    "Without counts of input and output tokens, prices give no cost for {names}.",
    names_are="candidate",
)
COST_IN_DOUBT = _note("cost_in_doubt", "{text} The approved plan does not say, so those observations have no cost.")
NEVER_CACHED = _note(
    "never_cached", "There is no count of cached input tokens for {who}, so all input costs the input price."
)
NO_CACHED_PRICE = _note(
    "no_cached_price", "There is no price of cached input for {who}, so cached tokens cost the input price."
)

# The tools' files. `remarks.py` has those that are tallied by trial.

SETUPS_DIFFER = _note(
    "setups_differ",
    "{quoted} names {count} setups with different prompts or settings. They are kept apart: {names}.",
    text_is="candidate",
    names_are="candidate",
)
SETUPS_UNKNOWN = _note(
    "setups_unknown",
    "{quoted} names {count} setups whose settings differ or are not on record. They are kept apart: {names}.",
    text_is="candidate",
    names_are="candidate",
)
RETRIED = _note(
    "retried", "Left out of {file}: {trials} of {who}{errored}, because {names} retried it.", names_are="file"
)
NOT_AS_PLANNED = _note(
    "not_as_planned",
    "The trials that finished are not those planned: {clauses}.",
    detail="{number:,.0f} of {other:,.0f}",
)
OTHER_ERROR_COUNT = _note(
    "other_error_count",
    "{tool}'s own count of errors differs: {clauses}.",
    detail="{other:,.0f} against {number:,.0f} here",
)
OTHER_FIGURE = _note(
    "other_figure",
    "{tool}'s own figure differs from the share of successes: {clauses}. {text}",
    text_is="own",
    detail="{other:.2%} against {number:.2%} here",
)
OTHER_EXAMPLES = _note(
    "other_examples",
    "The number of examples in the prompt differs on {quoted}: {clauses}.",
    detail="{number:,.0f}",
    is_a_caveat=True,
)
WHAT_SUCCESS_IS = _note("what_success_is", "Success is {success}.", names_are="column")
NO_SUCCESS = _note(
    "no_success", "No score from 0 to 1 says what success is for {clauses}, so success is missing there."
)


def of_the_plan(text: str) -> Notice:
    """An entry under `notes`. Scorecard writes some of them itself, and those are known again here."""
    if warning := _BY_WORDING.get(text):
        return Notice(warning)
    is_stored_with_a_copy = text.startswith("This is an anonymized copy.")  # one that has no copy_of
    return Notice(ON_A_COPY if is_stored_with_a_copy else OWN, text=" ".join(text.split()))
