# Fictional. A stored sample of format 2, which every later release must open: never edit it.
format: 2
version: sample
task: Fictional sample
as_of: 2026-12-01
requirements:
  evidence: true
  capabilities: [vision, Tool_Calling]
  deployments: [cloud]
  no_training: true
  max_retention_days: 0
  min_trials_per_case: 1
metrics:
  ok: {better: higher, min: 0.5, proves: tool-calling}
  tón: {column: tone, better: higher, scale: {worst: 1, best: 5}}
  p90: {column: ms, aggregate: p90.0, better: lower, max: 3000.0, missing: skip, pareto: false}
  cost: {column: usd, aggregate: mean, better: lower, max: 0.00002, missing: 0, unit: USD}
weights: {ok: 0.75, tón: 0.25, cost: 0}
scenarios:
  cheap: {cost: 1}
candidates:
  a:
    deployment: cloud
    capabilities: [tool-calling, vision]
    data_policy: {training_use: false, retention_days: 0}
    evidence: {status: verified, uri: "urn:example:a", owner: risk, checked_on: 2026-11-01, expires_on: 2027-01-01}
  b:
    evidence: {status: blocked, owner: risk, checked_on: 2026-11-01, missing_items: [contract]}
coverage: common-cases
min_coverage: 0.5
trials:
  - path: trials.csv
    format: csv
    where: {model: a}
    columns: {candidate: model, case: ticket, trial: run, error: problem}
  - path: "t*.csv"
    where: {model: [old-b]}
    candidate: b
    columns: {case: ticket, error: problem}
