"""What each column of a table holds, as guessed or as a person chose."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from scorecard.base import units
from scorecard.importing.survey import TableGroup


@dataclass
class ColumnChoices:
    """The columns of a table, by what they hold."""

    candidate: list[str] = field(default_factory=list)
    case: list[str] = field(default_factory=list)  # none for a load test
    trial: list[str] = field(default_factory=list)
    error: str | None = None
    input: str | None = None
    measures: dict[str, str] = field(default_factory=dict)  # our column: the table's
    latency_unit: str | None = None  # of its bare numbers
    successes: list[str] | None = None  # the cells that mean success, where a person has said so
    expected: str | None = None  # the true labels, where the column of success holds the predicted ones
    empty_fails: bool = False
    zero_is_unknown: bool = True  # of a cost or a count of tokens
    input_includes_cached: bool = False
    written_to_cache: str | None = None  # input tokens that stand in a column of their own
    is_summary: bool = False  # each row is a candidate's whole run
    count: str | None = None  # of a summary's cases
    totals: list[str] = field(default_factory=list)  # a summary's sums over the run
    left_out: dict[str, list[str]] = field(default_factory=dict)  # by column: the cells whose rows are no trials
    meanings: dict[str, dict[str, float | str]] = field(default_factory=dict)  # by column: what its stray words are
    success_options: list[str] = field(default_factory=list)  # where several could be
    rival: str | None = None  # a column that could name the candidates as well as the sheets do
    doubts: list[str] = field(default_factory=list)

    @property
    def taken(self) -> set[str | None]:
        ids = {*self.candidate, *self.case, *self.trial}
        return {*ids, self.error, self.input, self.count, self.expected, *self.measures.values()}


def columns_called(
    group: TableGroup, words: Sequence[str], taken: Collection[str | None] = (), fits: Callable[[str], bool] = bool
) -> list[str]:
    """The columns with one of these titles, likeliest first. A nested field counts where no plain one does."""
    free = [title for title in group.header if title not in taken and not group.is_a_figure_of_the_run(title)]
    for part in (str, lambda title: title.rpartition(".")[2]):
        stems = {title: units.split_title(part(title))[0] for title in free}
        if found := [title for word in words for title, stem in stems.items() if stem == word and fits(title)]:
            return found
    return []
