format: 2
version: sample
task: Ticket triage (fictional)
as_of: 2026-12-01
metrics:
  task_success: {column: passes, better: higher}
  avg_cost_usd: {column: total_cost, better: lower, unit: USD}
  zephyr price per 1M tokens ($): {better: lower}
weights: {task_success: 1}
trials:
  - path: summary.csv
    columns: {candidate: model}
    summary: {cases: n, totals: [passes, total_cost]}
