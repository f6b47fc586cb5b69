format: 2
version: v1
task: Fictional replies, side by side
as_of: 2027-01-03
metrics:
  win_rate: {aggregate: win_rate, better: higher}
weights: {win_rate: 1}
trials:
  - path: votes.csv
    pairs: {a: Maple response, b: Larch response, verdict: Preferred, names: [Maple, Larch]}
    columns: {case: Prompt}
