format: 2
version: pairs-1
task: Write replies to customers
as_of: 2027-01-02
metrics:
  win_rate: {aggregate: win_rate, against: alder, better: higher, min: 0.4}
  avg_cost_usd: {column: cost_usd, better: lower, unit: USD, max: 0.02}
weights: {win_rate: 0.8, avg_cost_usd: 0.2}
trials:
  - path: verdicts.csv
    pairs: {a: left, b: right, verdict: winner, human: checked, map: {"1": a, "2": b, "0": tie}}
    columns: {case: question}
  - path: costs.csv
    columns: {candidate: model, case: question}
