"""Names for the candidates that only a prompt tells apart, so that its words stay in the plan."""

import re
from collections.abc import Iterator

from scorecard.importing.imported import ImportedResults
from scorecard.study.case_ids import short_id
from scorecard.study.trials.source_part import SourcePart

# Three words or a placeholder, or as much in a script without spaces. Anything less is a label.
_WORDING = re.compile("\\s\\S+\\s|\\{\\{|[\u0e00-\u0e7f\u3040-\u9fff]{8}")
_PROMPT_COLUMN = re.compile(r"(?i)prompt|instruction|system|template")
_WITH_SETTINGS = re.compile(r"(.+?) \[([^=\]]+=.*)\]")  # as `tools/candidates.py` names them
_DIGITS = 6


def short_names(imported: ImportedResults) -> dict[str, str]:
    """For `rename`. The same prompt gets the same id under every model."""
    found = {name: (model, prompt) for part in imported.parts for name, model, prompt in _named_by_a_prompt(part)}
    return {
        name: f"{model} [{short_id(prompt, _DIGITS).replace('case', 'prompt')}]".strip()
        for name, (model, prompt) in sorted(found.items())
    }


def _named_by_a_prompt(part: SourcePart) -> Iterator[tuple[str, str, str]]:
    names, cells = part.trials["candidate"].drop_duplicates(), part.table.cells
    titles = [title for title in part.source.columns.of("candidate") if title in cells]
    for row, name in zip(names.index, names, strict=True):
        if part.table.from_tool:
            found = _WITH_SETTINGS.fullmatch(name)
            if found and any(map(_WORDING.search, re.split(r", (?=[\w.]+=)", found[2]))):
                yield name, found[1], found[2]
            continue
        own = {title: str(cells[title].loc[row]) for title in titles}
        if prompts := [own.pop(each) for each in titles if _PROMPT_COLUMN.search(each) and _WORDING.search(own[each])]:
            yield name, " / ".join(own.values()), "\n".join(prompts)
