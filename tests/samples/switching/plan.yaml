# A fictional study, kept to show that plans with these keys still open.
format: 2
version: sample-switching
task: Fictional sample
as_of: 2026-12-01
incumbent: b
switching_margin: 0.05
monthly_requests: 1000
cost_metric: spend
success_metric: ok
slices: [size, language]
requirements:
  must_pass: {cases: [x], where: {risk: [high, Critical]}}
  max_worse_cases: 0
metrics:
  ok: {better: higher, margin: {absolute: 0}, worst_slice: 0.75}
  spend: {column: usd, better: lower, max: 1, margin: {relative: 0.5}}
  twice: {column: ok, aggregate: Pass^2, better: higher}
  per_success: {column: usd, per: ok, better: lower}
weights: {ok: 0.5, spend: 0.5}
trials:
  - path: trials.csv
    columns: {output: said, reason: why}
