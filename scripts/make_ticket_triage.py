"""Write the larger bundled example: 12 fictional models × 200 tickets × 5 runs, the same on every run.

python scripts/make_ticket_triage.py fixtures/ticket-triage
"""

import math
import random
import sys
from pathlib import Path
from typing import NamedTuple

SEED = 2026
TICKETS = 200
RUNS = 5


class Model(NamedTuple):
    name: str
    skill: float  # log-odds of success on an ordinary ticket
    tone: float
    latency_ms: float
    cost_usd: float
    bad_json: float = 0.004
    errors: float = 0.002
    deployment: str = "managed-api"
    retention_days: int = 7
    evidence: str = "2027-06-30"  # the expiry, or `blocked`


MODELS = [
    Model("alder-large", 3.7, 4.5, 1350, 0.0135),
    Model("alder-medium", 3.0, 4.1, 850, 0.0042, evidence="2027-01-15"),
    Model("alder-small", 2.2, 3.5, 380, 0.0006),
    Model("birch-pro", 2.9, 4.6, 1200, 0.0098, retention_days=30),
    Model("birch-flash", 2.1, 3.6, 520, 0.0011, retention_days=30),
    Model("cedar-70b", 2.5, 3.7, 1100, 0.0051, deployment="self-hosted", retention_days=0),
    Model("cedar-8b", 1.2, 3.0, 300, 0.0002, bad_json=0.07, deployment="self-hosted", retention_days=0),
    Model("dogwood-reasoner", 4.3, 4.3, 2100, 0.034),
    Model("elm-preview", 3.9, 4.5, 700, 0.003, evidence="blocked"),
    Model("fir-chat", 2.7, 4.0, 800, 0.0024, retention_days=90),
    Model("ginkgo-turbo", 2.8, 3.8, 600, 0.0016, errors=0.035),
    Model("hazel-base", 2.3, 3.4, 1300, 0.0075, evidence="2027-03-01"),
]

PLAN = """\
# A fictional study: no model, figure or contract here is real. Written by scripts/make_ticket_triage.py.
format: 2
version: fictional-triage-1
task: Support ticket triage (fictional example)
as_of: 2026-12-01

requirements:
  evidence: true
  capabilities: [structured-output]
  deployments: [managed-api, self-hosted]
  no_training: true
  max_retention_days: 30
  min_trials_per_case: 5

metrics:
  task_success:   {column: passed, better: higher, min: 0.8, scale: {worst: 0.7, best: 1}}
  valid_json:     {better: higher, min: 0.97, proves: structured-output, pareto: false}
  tone_score:     {column: tone, better: higher, scale: {worst: 1, best: 5}}
  p95_latency_ms: {column: latency_ms, aggregate: p95, better: lower, max: 3000, unit: ms}
  avg_cost_usd:   {column: cost_usd, better: lower, max: 0.02, unit: USD}
  error_rate:     {column: errored, better: lower, max: 0.02, pareto: false}

weights: {task_success: 0.5, tone_score: 0.15, p95_latency_ms: 0.15, avg_cost_usd: 0.2}
scenarios:
  quality-priority:    {task_success: 0.7, tone_score: 0.25, p95_latency_ms: 0.03, avg_cost_usd: 0.02}
  efficiency-priority: {task_success: 0.2, p95_latency_ms: 0.4, avg_cost_usd: 0.4}

trials:
  - path: trials.csv
    columns: {candidate: model, case: ticket, trial: run, error: error}

candidates:
"""


def facts(model: Model) -> str:
    evidence = f'status: verified, uri: "urn:example:{model.name}", expires_on: {model.evidence}'
    if model.evidence == "blocked":
        evidence = "status: blocked, missing_items: [data-processing-agreement]"
    return (
        f"  {model.name}:\n"
        f"    deployment: {model.deployment}\n"
        "    capabilities: [structured-output]\n"
        f"    data_policy: {{training_use: false, retention_days: {model.retention_days}}}\n"
        f"    evidence: {{{evidence},\n"
        "               owner: model-risk, checked_on: 2026-11-01}\n"
    )


def trial(rng: random.Random, model: Model, difficulty: float, length: float) -> str:
    if rng.random() < model.errors:
        return f",,,{rng.randint(15, 60)},,HTTP 503"
    valid = rng.random() >= model.bad_json
    passed = valid and rng.random() < 1 / (1 + math.exp(difficulty - model.skill))
    tone = min(5, max(1, round(rng.gauss(model.tone, 0.6))))
    latency = round(model.latency_ms * length * rng.lognormvariate(0, 0.2))
    cost = model.cost_usd * length * rng.uniform(0.9, 1.1)
    return f"{int(passed)},{int(valid)},{tone},{latency},{cost:.6f},"


def write(folder: Path) -> None:
    rng = random.Random(SEED)
    tickets = [(rng.gauss(0, 1.2), rng.lognormvariate(0, 0.25)) for _ in range(TICKETS)]
    lines = ["model,ticket,run,passed,valid_json,tone,latency_ms,cost_usd,error"]
    for model in MODELS:
        for number, (difficulty, length) in enumerate(tickets, start=1):
            quirk = rng.gauss(0, 0.6)  # repeats of one ticket by one model tend to agree
            for run in range(1, RUNS + 1):
                lines.append(f"{model.name},T{number:03d},{run},{trial(rng, model, difficulty + quirk, length)}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trials.csv").write_bytes("".join(f"{line}\n" for line in lines).encode())
    (folder / "study.yaml").write_bytes((PLAN + "".join(map(facts, MODELS))).encode())


if __name__ == "__main__":
    write(Path(sys.argv[1]))
