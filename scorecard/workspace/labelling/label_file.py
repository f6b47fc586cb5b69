"""The file of a kept study's labels. Each is written at once, under the study's lock."""

import io
from dataclasses import dataclass

import pandas as pd

from scorecard.metrics.formats import plain_number
from scorecard.readers.tables.spreadsheet_guard import unguarded
from scorecard.readers.tables.writing import as_csv
from scorecard.study.labels.drawing import lot
from scorecard.study.labels.label_files import ANSWER
from scorecard.workspace.kept_study import KeptStudy
from scorecard.workspace.labelling.draw import BY, Answer, AnswerKey
from scorecard.workspace.state import Labelling, now


@dataclass(frozen=True)
class KeptLabels:
    kept: KeptStudy
    task: Labelling

    @property
    def column(self) -> str:
        return self.task.column

    @property
    def stem(self) -> str:
        """Its own, so that it replaces no file that came with the study."""
        return f"labels-{lot(self.kept.id, self.column).hex()[:8]}"

    @property
    def name(self) -> str:
        """Labels on two scales never share a file."""
        return f"{self.stem}-{plain_number(self.task.grades[0])}-to-{plain_number(self.task.grades[-1])}.csv"

    @property
    def data(self) -> bytes | None:
        return self.kept.shelf.read(self.name)

    def read(self) -> pd.DataFrame:
        """As text."""
        if (data := self.data) is None:
            return pd.DataFrame(columns=["candidate", "case", ANSWER, self.column, BY, "labelled_at"], dtype="str")
        return (
            pd.read_csv(io.BytesIO(data), dtype="str", keep_default_na=False).map(unguarded).rename(columns=unguarded)
        )

    def give(self, answer: Answer, grade: float | None, who: str) -> None:
        """It replaces that person's earlier label of the answer. None takes that back."""
        with self.kept.changing():
            labels = self.read()
            is_theirs = (labels["case"] == answer.case) & (labels[ANSWER] == answer.digest) & (labels[BY] == who)
            rows = labels[~(is_theirs & labels["candidate"].isin(answer.candidates))].to_numpy().tolist()
            if grade is not None:
                rows += [[name, answer.case, answer.digest, grade, who, now()] for name in answer.candidates]
            if rows:
                table = pd.DataFrame(rows, columns=labels.columns).astype({self.column: float})
                self.kept.add_file(self.name, as_csv(table))
            else:
                self.kept.shelf.remove(self.name)


def keys_in(labels: pd.DataFrame) -> set[AnswerKey]:
    return set(zip(labels["candidate"], labels["case"], labels[ANSWER], strict=True))
