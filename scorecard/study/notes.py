"""What reading a study reports without asking: what was left out or assumed. No note excuses a figure."""

from scorecard.study.notice import Kind, Notice

# Warnings stand beside the winner, and go into copies.

PLACEHOLDER = Kind(
    "placeholder",
    "The weight is on a placeholder that everyone gets in full, so the ranking says nothing yet.",
    "warning",
)
SUCCESS_IS_NO_ERROR = Kind(
    "success_is_no_error",
    "task_success only means that there was no error, and says nothing of the answers.",
    "warning",
)
WARNINGS = (PLACEHOLDER, SUCCESS_IS_NO_ERROR)

# Plans and copies

OWN = Kind("plan_note", "{text}")
HIDDEN_NOTES = Kind(
    "hidden_notes",
    "This is an anonymized copy. The original has {caveats} on how its trials were read, such as what was left out, "
    "which only its owner can see.",
)
SIGNATURES_HELD = Kind(
    "signatures_held",
    "This is an anonymized copy. It cannot carry signatures. All held in the original, so that gate is left out.",
)
SIGNATURES_FAILED = Kind(
    "signatures_failed",
    "This is an anonymized copy. It cannot carry signatures. Some did not hold in the original, so nobody passes "
    "that gate.",
)
ON_A_COPY = Kind("on_a_copy", "{text}")
OF_COPIES = {each.code: each for each in (HIDDEN_NOTES, SIGNATURES_HELD, SIGNATURES_FAILED, ON_A_COPY)}
BLIND = Kind("blind", "This is a blind review: the candidates' names and answers are hidden.")
BLIND_NOTES = Kind("blind_notes", "It also hides {notes} on the plan or on how its trials were read.")

# Files

ENCODING = Kind("encoding", "{file} is not UTF-8 and was read as {text}. If names look wrong, save it as UTF-8.")
ABOVE_HEADER = Kind("above_header", "{file}: {rows} above the header, which is in row {number}, not read.")
RECORDS_UNDER = Kind("records_under", "{file}: the trials are the records under {quoted}.")
NO_ENVELOPE = Kind("no_envelope", "No file matches the envelope {quoted}. It belongs with the trial files.")
BAD_ENVELOPE = Kind("bad_envelope", "{file} {text}, so it signs nothing.")
SIGNED_NOT_READ = Kind("signed_not_read", "Signed, but not among the trial files that were read: {names}.")
NO_TIME_ZONE = Kind("no_time_zone", "{file} has times without a zone. They are read as UTC.")

# Rows and columns

ROWS_LEFT_OUT = Kind("rows_left_out", "{file}: the plan's where leaves out {count} of {text}.")
CANDIDATES_LEFT_OUT = Kind("candidates_left_out", "The plan's where leaves out every trial of {quoted_names}.")
CASES_EXCLUDED = Kind("cases_excluded", "The plan excludes {case_names}, {quoted_names} ({trials}): {text}")
CANDIDATES_JOINED = Kind("candidates_joined", "The plan counts {quoted_names} as one candidate, {quoted}.")
TOTALS_LEFT_OUT = Kind("totals_left_out", "Left out of {file}: {rows} of totals, such as {quoted}.")
HIDDEN_LEFT_OUT = Kind("hidden_left_out", "Left out of {file}: {rows} that the workbook hides.")
COPIES_LEFT_OUT = Kind("copies_left_out", "Left out of {file}: the copies of {rows}.")
RERUN_LEFT_OUT = Kind("rerun_left_out", "Left out of {file}: {trials} of {who} that ran failed cases again.")
SUCCESS_COLUMN = Kind("success_column", "Success is read from the column {title}.")
VALUES_UNREAD = Kind("values_unread", "No metric reads {quoted_names} under values, so that changes nothing.")
COLUMN_ABSENT = Kind("column_absent", "There is no column {title} in {names}, so those trials have no value for it.")
READ_AS_UNKNOWN = Kind(
    "read_as_unknown", "The column {title} is 0 or less in {trials} of {who}, which counts as not recorded."
)

# Prices

PRICES_UNREAD = Kind("prices_unread", "The plan declares prices, but no metric reads cost_usd, so they change nothing.")
PRICED = Kind("priced", "The cost of {who} comes from the plan's prices, not from the files.")
NO_TOKENS_TO_PRICE = Kind(
    "no_tokens_to_price", "Without input_tokens and output_tokens, prices give no cost for {names}."
)
COST_IN_DOUBT = Kind("cost_in_doubt", "{text} The approved plan does not say, so those observations have no cost.")
NEVER_CACHED = Kind("never_cached", "There is no cached_input_tokens for {who}, so all input costs the input price.")
NO_CACHED_PRICE = Kind(
    "no_cached_price", "There is no cached_input price for {who}, so cached tokens cost the input price."
)

# The tools' files. `sources/tools/remarks.py` has those that are tallied by trial.

SETUPS_DIFFER = Kind(
    "setups_differ", "{quoted} names {count} setups with different prompts or settings. They are kept apart: {names}."
)
SETUPS_UNKNOWN = Kind(
    "setups_unknown",
    "{quoted} names {count} setups whose settings differ or are not on record. They are kept apart: {names}.",
)
RETRIED = Kind("retried", "Left out of {file}: {trials} of {who}{text}, because {names} retried it.")
NOT_AS_PLANNED = Kind("not_as_planned", "The trials that finished are not those planned: {clauses}.")
OTHER_ERROR_COUNT = Kind("other_error_count", "{tool}'s own count of errors differs: {clauses}.")
OTHER_FIGURE = Kind("other_figure", "{tool}'s own figure differs from the share of successes: {clauses}. {text}")
OTHER_EXAMPLES = Kind("other_examples", "The number of examples in the prompt differs on {quoted}: {clauses}.")
WHAT_SUCCESS_IS = Kind("what_success_is", "Success is {text}.")
NO_SUCCESS = Kind(
    "no_success", "No score from 0 to 1 says what success is for {names}, so task_success is missing there."
)


def of_the_plan(text: str) -> Notice:
    """An entry under `notes`. Scorecard writes some of them itself, and those are known again here."""
    if warning := next((kind for kind in WARNINGS if kind.wording == text), None):
        return Notice(warning)
    is_stored_with_a_copy = text.startswith("This is an anonymized copy.")  # one that has no copy_of
    return Notice(ON_A_COPY if is_stored_with_a_copy else OWN, text=" ".join(text.split()))
