# A fictional study.
format: 2
version: sample-confidence
task: Questions about documents (fictional)
as_of: 2026-12-01
cluster: document
metrics:
  passed: {better: higher, min: 0.5}
  cost_usd: {better: lower, max: 0.02, unit: USD}
weights: {passed: 0.8, cost_usd: 0.2}
weight_ranges:
  passed: {min: 0.5, max: 0.9}
trials:
  - path: trials.csv
