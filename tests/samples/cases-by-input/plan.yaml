format: 2
version: v1
task: Triage
as_of: 2026-12-01
cases:
  - Where is my parcel 4711?
  - Can I pay by invoice?
  - Why was my card charged twice?
  - "Please close my account today #999b2946"
  - "Send the bill to my new address #13241ddb"
requirements:
  must_pass:
    cases: ["Why was my card charged twice?", "Please close my account today #999b2946"]
metrics:
  task_success: {better: higher, min: 0.5}
weights: {task_success: 1}
checks:
  - {id: tone, owner: support, kind: manual, ask: "Are the answers polite?", each_candidate: true}
trials:
  - path: trials.csv
    columns: {candidate: model, case: question, output: answer_text}
    exclude: {"Is this a test?": It is no customer's.}
  - path: promptfoo.json
release:
  roles: [product]
