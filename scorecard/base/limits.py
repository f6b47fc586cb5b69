"""Limits on input, far above real use. docs/reference/limits.md lists them for users, and a test compares the two."""

MEGABYTE = 1024 * 1024

TABLE_BYTES = 2048 * MEGABYTE
JSON_BYTES = 500 * MEGABYTE
UNPACKED_BYTES = 1024 * MEGABYTE  # of a gzip, zip or Excel file
UNPACKED_LOG_BYTES = 8192 * MEGABYTE  # of an Inspect log, which is read one sample at a time
UNPACKED_TOGETHER_BYTES = 8192 * MEGABYTE  # of the packed files in one upload or one zip, but for Inspect logs
ARCHIVE_MEMBERS = 1_000_000
WORKBOOK_PART_BYTES = 100 * MEGABYTE  # unpacked, of one that holds no cells
JSON_VALUES = 50_000_000
JSON_CONTAINERS = 20_000_000  # objects and lists
BUNDLE_BYTES = 4096 * MEGABYTE  # of a release, unpacked
NOTEBOOK_BYTES = 20 * MEGABYTE  # of the zipped table that a notebook carries; a larger study sits beside it
NOTEBOOK_TRIALS = 2_000_000  # more would take minutes to write out, and hardly fit
SHEET_CELLS = 50_000_000
COLUMNS = 20_000
RECORD_FIELDS = 5_000  # different dotted paths in one JSON file
YAML_BYTES = 5 * MEGABYTE
PLAN_VALUES = 1_000_000  # of a plan with its aliases expanded, or of a fixture without its trials
NESTING = 30

KEPT_BYTES = 20_480 * MEGABYTE  # of all the studies that a dashboard keeps
KEPT_STUDIES = 10_000

TRIALS = 20_000_000
CASES = 5_000_000
CANDIDATES = 2_000  # the result lists who dominates whom, which grows with the square of this
PAIRED_CANDIDATES = 200  # in a study with a win rate, whose resamples take time with the cube of this
CANDIDATES_IN_ROUNDS = 200  # each is set against every other after every round
COMPARISONS = 200_000
METRICS = 100
SCENARIOS = 100
CHECKS = 200
STAGES = 20
GITHUB_ITEMS = 10_000  # of a pull request's threads, reviews or checks, or of one thread's comments
COMMENT_LENGTH = 65_536  # GitHub's own
ENVELOPE_BYTES = 50 * MEGABYTE
SIGNATURES = 20  # in one envelope
ATTESTATIONS = 1000  # in one in-toto bundle
SUBJECT_FILES = 200_000
CHECKED_FILE_BYTES = 100 * MEGABYTE  # of evidence, a script, an anchor, a test report or a file that is searched
KEPT_OUTPUT_BYTES = MEGABYTE  # the end of what a command printed
SLICE_COLUMNS = 20
SLICES = 500  # of one column
REPEATS = 1_000  # the k of pass^k
RESAMPLED_FIGURES = 25_000  # candidates × (metrics + slices under a worst_slice); each keeps every resample
QUICK_TRIALS = 1_000_000  # from this many on, or these cases, `evaluate` leaves resampling to `analyze`
QUICK_CASES = 50_000
NAME_LENGTH = 200
TEXT_LENGTH = 10_000
ROW_LENGTH = 50_000_000
REPR_LENGTH = 1_000_000  # of a cell that holds a Python list or dict
ROWS_ABOVE_HEADER = 50

LISTED_PROBLEMS = 50
LISTED_PROBLEMS_OF_ONE_KIND = 20
