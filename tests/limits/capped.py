"""Runs the command line or an upload in a process whose memory is capped, and writes down its peak.

The cap is on what the process may write to (RLIMIT_DATA). One on its address space would count shared libraries
and reserved ranges, which hold nothing.
"""

import os
import re
import resource
import sys
from pathlib import Path

CAP = 2 * 1024**3


def upload(names):
    """As the Study page takes files, and then the editor if they have no plan."""
    from scorecard.base.errors import ScorecardError, free_memory_of
    from scorecard.importing.imported import import_sources
    from scorecard.importing.sources import guessed_sources
    from scorecard.importing.survey import survey
    from scorecard.loading import load_uploads
    from scorecard.selection.outcome import select
    from scorecard.study.file_kinds import is_study, studies_among

    files = {name: Path(name).read_bytes() for name in names}
    try:
        # A zip or a JSON file that cannot be read may be a study, and the page tries it as one.
        if any(is_study(name, files[name]) or name.endswith((".zip", ".json")) for name in studies_among(files)):
            select(load_uploads(list(files.items())))
        else:
            import_sources(guessed_sources(survey(files), [])[0], files)
    except ScorecardError as error:
        print(f"scorecard error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError as error:  # for which the pages have a notice of their own
        free_memory_of(error)
        print("scorecard error: too little free memory", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    try:
        if sys.argv[1] == "upload":
            upload(sys.argv[2:])
        else:
            from scorecard.cli.main import main

            main()
    finally:
        peak = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]
        Path("usage").write_text(f"{sum(os.times()[:2])} {int(peak) // 1024}")
