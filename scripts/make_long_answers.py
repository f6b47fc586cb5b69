"""Write the bundled example of a biased judge: 2 fictional assistants × 240 questions, the same on every run.

python scripts/make_long_answers.py fixtures/long-answers
"""

import csv
import random
import sys
from pathlib import Path

SEED = 2027
QUESTIONS = 240
RIGHT = {"brisk-1": 0.9, "florid-2": 0.5}
# The chance that the judge passes an answer, by whether it is right and whether it is long.
PASSES = {(True, True): 0.99, (True, False): 0.72, (False, True): 0.8, (False, False): 0.05}
LONG = {"brisk-1": 0.1, "florid-2": 0.9}
GOODS = ("kettle", "lamp", "rucksack", "headset", "blender", "tent")
PADDING = (
    "Thank you for this excellent question, which I have looked into with great care.",
    "I have gone through our policy step by step, and checked each figure twice.",
    "Please do not hesitate to write again if anything else needs explaining.",
)
PLAN = """\
# A fictional study: the assistants, their answers and the judge's verdicts are made up.
format: 2
version: v1
task: Answer customers' questions about returns
as_of: 2026-12-01
metrics:
  correct: {column: judge, better: higher}
weights: {correct: 1}
trials:
  - path: answers.csv
"""


def main(folder: Path) -> None:
    chance, rows = random.Random(SEED), []
    for number in range(1, QUESTIONS + 1):
        allowed, passed = chance.choice((30, 45, 60)), chance.randint(2, 25)
        asked = f"My {chance.choice(GOODS)} came {passed} days ago, and returns are open for {allowed} days."
        for name, skill in RIGHT.items():
            is_right, is_long = chance.random() < skill, chance.random() < LONG[name]
            days = allowed - passed + (0 if is_right else chance.choice((-3, 2, 10)))
            answer = f"You have {days} days left."
            answer = " ".join([*PADDING[:2], answer, PADDING[2]]) if is_long else answer
            verdict = "pass" if chance.random() < PASSES[is_right, is_long] else "fail"
            rows.append(
                [name, f"Q{number:03}", f"{asked} How long is left?", f"{allowed - passed} days", answer, verdict]
            )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yaml").write_text(PLAN, encoding="utf-8")
    with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        header = ["candidate", "case", "input", "expected", "output", "judge"]
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
