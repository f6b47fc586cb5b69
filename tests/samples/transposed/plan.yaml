format: 2
version: sample
task: A fictional summary with a column for each candidate
as_of: 2027-01-02
metrics:
  task_success: {column: Accuracy, better: higher, min: 0.75}
  Latency (s): {better: lower, unit: s, max: 5}
weights: {task_success: 0.5, Latency (s): 0.5}
trials:
  - path: summary.csv
    columns: {candidate: $column}
    summary: {cases: Test cases}
    where: {$column: {not: [Target]}}
