# Fictional.
format: 2
version: v2
task: Triage
as_of: '2026-12-01'
metrics:
  ok:
    better: higher
    min: 0.5
  ms:
    better: lower
    max: 1000
weights:
  ok: 0.8
  ms: 0.2
trials:
- path: trials.csv
incumbent: a
scenarios:
  quality:
    ok: 1
