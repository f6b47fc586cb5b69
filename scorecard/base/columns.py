"""The columns of the unified trials table. docs/reference/trial-files.md lists them for users."""

ROLES = ("candidate", "case", "trial", "error", "input")  # what a source's `columns` can name
ANSWERS = ("output", "reason")  # it can name these too, which are read only when someone asks to see them
KEYS = ["candidate", "case", "trial"]

SUCCESS = "task_success"
LATENCY = "latency_ms"
COST = "cost_usd"
INPUT_TOKENS = "input_tokens"
CACHED_INPUT_TOKENS = "cached_input_tokens"
OUTPUT_TOKENS = "output_tokens"
TOTAL_TOKENS = "total_tokens"
INPUT_DIGEST = "input_digest"
ERRORED = "errored"
WON = "comparison_won"  # by one side of a comparison: 1, a half or 0

TOKENS = (INPUT_TOKENS, CACHED_INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS)
PRICED_TOKENS = (INPUT_TOKENS, CACHED_INPUT_TOKENS, OUTPUT_TOKENS)
NEVER_ZERO = (COST, INPUT_TOKENS, TOTAL_TOKENS)  # so a 0 may stand for unknown
MEASURES = (SUCCESS, LATENCY, COST, *TOKENS)
STANDARD = (*KEYS, *MEASURES, "error", "cached", "latency_source", INPUT_DIGEST)
TEXTS = ("input", *ANSWERS)

WHOLE_RUN = "all cases"  # what a row of a summary has for its case
NEEDS_SINGLE_TRIALS = "needs single trials, and a summary has only one row for each candidate"

# Stands for the file's name wherever a source names a column.
FILE_NAME = "$file"
# A first column without a title, as pandas calls it.
UNTITLED = "Unnamed: 0"
# The key under which a record stands in a JSON object. Those further up are `$key2` and so on.
RECORD_KEY = "$key"
# Stands for the titles of a table that has a column for each candidate, and a row for each metric.
COLUMN_TITLE = "$column"
