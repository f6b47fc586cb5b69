# Fictional.
format: 2
version: v1
task: Triage
as_of: 2026-12-01
metrics:
  ok: {better: higher, min: 50}
  wait_ms: {column: Wait (s), better: lower, max: 40000}
  cost_usd: {column: Cost (EUR), better: lower}
weights: {ok: 0.5, wait_ms: 0.5}
answers:
  limit_above_1.ok: percent
  timeout.Wait (s): 60
  zero_cost.alder: free
exchange_rates: {EUR: 1.25}
trials: [{path: trials.csv, columns: {error: error}}]
