format: 2
version: sample
task: Ticket triage (fictional)
as_of: 2026-12-01
metrics:
  task_success: {better: higher}
  tone: {better: unknown}
weights: {}
trials:
  - path: runs.json
    records: runs.cases
    columns: {candidate: model, case: $key}
    values:
      task_success: {column: said, equals: right}
    where: {$key: {not: [draft]}}
