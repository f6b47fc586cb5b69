# Fictional.
format: 2
version: v1
task: A judge that people have checked
as_of: 2027-01-02
metrics:
  correct: {column: judge, better: higher, checked_by: people, min_agreement: 0.25}
weights: {correct: 1}
trials: [{path: trials.csv}]
labels: [labels.csv]
