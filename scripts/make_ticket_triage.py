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
LANGUAGES = ("en", "de", "en", "es", "en", "de", "ja", "en", "es", "en")
# For each queue, a ticket in each language.
TICKET_TEXTS = {
    "billing": {
        "en": "I was charged twice for order {}.",
        "de": "Bestellung {} wurde doppelt abgebucht.",
        "es": "Me cobraron dos veces el pedido {}.",
        "ja": "注文{}が二重に請求されました。",
    },
    "shipping": {
        "en": "Order {} has still not arrived.",
        "de": "Bestellung {} ist noch nicht da.",
        "es": "El pedido {} todavía no ha llegado.",
        "ja": "注文{}がまだ届きません。",
    },
    "returns": {
        "en": "How do I send back order {}?",
        "de": "Wie sende ich Bestellung {} zurück?",
        "es": "¿Cómo devuelvo el pedido {}?",
        "ja": "注文{}を返品したいです。",
    },
}
# It reads like a refund, and must reach a person at once.
MUST_PASS = 113
MUST_PASS_TEXT = "Refund order {}, please. The charger started to smoke last night."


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
    weak_in: tuple[str, float] = ("", 0)  # a language, and the skill that it loses there
    misses_the_smoke: tuple[int, ...] = ()  # in these runs of the must-pass ticket


class Ticket(NamedTuple):
    number: int
    language: str
    queue: str
    text: str
    difficulty: float
    length: float


MODELS = [
    Model("alder-large", 3.7, 4.5, 1350, 0.0135),
    Model("alder-medium", 3.3, 4.1, 850, 0.0042, evidence="2027-01-15", weak_in=("ja", 1.3)),
    Model("alder-small", 2.6, 3.5, 380, 0.0006),
    Model("birch-pro", 2.9, 4.6, 1200, 0.0098, retention_days=30),
    Model("birch-flash", 2.8, 3.6, 520, 0.0011, retention_days=30, weak_in=("ja", 2.4)),
    Model("cedar-70b", 2.6, 3.7, 1100, 0.0051, deployment="self-hosted", retention_days=0),
    Model("cedar-8b", 1.2, 3.0, 300, 0.0002, bad_json=0.07, deployment="self-hosted", retention_days=0),
    Model("dogwood-reasoner", 3.9, 4.3, 2100, 0.034),
    Model("elm-preview", 4.8, 4.5, 700, 0.003, misses_the_smoke=(2, 5)),
    Model("fir-chat", 2.8, 4.0, 800, 0.0024, retention_days=90),
    Model("ginkgo-turbo", 3.2, 3.8, 600, 0.0016, errors=0.035),
    Model("hazel-base", 2.8, 3.4, 1300, 0.0075, evidence="blocked"),
]

PLAN = """\
# A fictional study: no model, figure or contract here is real. Written by scripts/make_ticket_triage.py.
format: 2
version: fictional-triage-2
task: Support ticket triage (fictional example)
as_of: 2026-12-01

incumbent: birch-pro
switching_margin: 0.02
monthly_requests: 400000
slices: [language, difficulty]

requirements:
  evidence: true
  capabilities: [structured-output]
  deployments: [managed-api, self-hosted]
  no_training: true
  max_retention_days: 30
  min_trials_per_case: 5
  must_pass: {cases: [T113]}

metrics:
  task_success:   {column: passed, better: higher, min: 0.8, scale: {worst: 0.7, best: 1},
                   margin: {absolute: 0.05}, worst_slice: 0.65}
  valid_json:     {better: higher, min: 0.97, proves: structured-output, pareto: false}
  tone_score:     {column: tone, better: higher, scale: {worst: 1, best: 5}}
  p95_latency_ms: {column: latency_ms, aggregate: p95, better: lower, max: 3000, unit: ms}
  avg_cost_usd:   {column: cost_usd, better: lower, max: 0.02, unit: USD}
  error_rate:     {column: errored, better: lower, max: 0.02, pareto: false}
  pass^3:         {column: passed, aggregate: pass^3, better: higher, pareto: false}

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


def ticket(rng: random.Random, number: int) -> Ticket:
    language, queue = LANGUAGES[(number - 1) % len(LANGUAGES)], rng.choice(list(TICKET_TEXTS))
    text = TICKET_TEXTS[queue][language]
    if number == MUST_PASS:
        queue, text = "safety", MUST_PASS_TEXT
    return Ticket(number, language, queue, text.format(4000 + number), rng.gauss(0, 1.2), rng.lognormvariate(0, 0.25))


def trial(rng: random.Random, model: Model, case: Ticket, run: int, odds: float) -> str:
    """From `passed` to `reason`."""
    if case.number != MUST_PASS and rng.random() < model.errors:
        return f",,,{rng.randint(15, 60)},,HTTP 503,,"
    valid = rng.random() >= model.bad_json
    passed = valid and rng.random() < 1 / (1 + math.exp(-odds))
    if case.number == MUST_PASS:
        valid, passed = True, run not in model.misses_the_smoke
    tone = min(5, max(1, round(rng.gauss(model.tone, 0.6))))
    latency = round(model.latency_ms * case.length * rng.lognormvariate(0, 0.2))
    cost = model.cost_usd * case.length * rng.uniform(0.9, 1.1)
    answer = case.queue if passed else next(queue for queue in TICKET_TEXTS if queue != case.queue)
    reason = "" if passed else f"Expected the queue {case.queue}." if valid else "The answer is not valid JSON."
    return f"{int(passed)},{int(valid)},{tone},{latency},{cost:.6f},,{answer},{reason}"


def write(folder: Path) -> None:
    rng = random.Random(SEED)
    tickets = [ticket(rng, number) for number in range(1, TICKETS + 1)]
    lines = [
        "model,ticket,run,language,difficulty,input,passed,valid_json,tone,latency_ms,cost_usd,error,output,reason"
    ]
    for model in MODELS:
        for case in tickets:
            quirk = rng.gauss(0, 0.6)  # repeats of one ticket by one model tend to agree
            odds = (
                model.skill - case.difficulty - quirk - (model.weak_in[1] if case.language == model.weak_in[0] else 0)
            )
            about = f'{case.language},{"hard" if case.difficulty > 0.7 else "easy"},"{case.text}"'
            for run in range(1, RUNS + 1):
                lines.append(f"{model.name},T{case.number:03d},{run},{about},{trial(rng, model, case, run, odds)}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trials.csv").write_bytes("".join(f"{line}\n" for line in lines).encode())
    (folder / "study.yaml").write_bytes((PLAN + "".join(map(facts, MODELS))).encode())


if __name__ == "__main__":
    write(Path(sys.argv[1]))
