# Fictional.
format: 2
version: v2
task: Triage
as_of: 2026-12-02
metrics:
  ok: {better: higher, min: 0.6}
  ms: {better: lower, max: 1000}
cases: [x, y]
subject: prompts
author: bot-team
anchors: {REF-1: anchor.txt}
checks:
  - {id: lint, owner: platform, kind: command, run: [sh, lint.sh]}
  - {id: json-only, owner: product, kind: pattern, files: "prompts/*.txt", must_match: JSON, needs: [lint]}
  - {id: tone, owner: support, kind: judge, ask: "Polite?", anchors: [REF-1], each_candidate: true}
  - {id: privacy, owner: legal, kind: manual, ask: "Is no personal data sent?"}
candidates: {b: {deployment: self-hosted, capabilities: [tool-calling, structured-output]}}
trials: [{path: trials.csv, columns: {error: error}}]
weights: {ok: 0.5, ms: 0.5}
