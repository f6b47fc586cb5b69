"""`scorecard ui`."""

import os
import runpy
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base import bundled
from scorecard.base.bundled import LOOPBACK
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.network import EVERY_INTERFACE, hosts_of
from scorecard.base.wording import printable
from scorecard.cli.governance.options import ledger_at

if TYPE_CHECKING:
    from scorecard.governance.auth.access import SignIn

_USUAL_PORTS = range(8501, 8601)


def ui(
    study: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="The study to open on.", show_default="none")
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="The port.", show_default="8501, or the next free")
    ] = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Listen here. Without --sign-in, a study then opens only by its link."),
    ] = LOOPBACK[0],
    ledger: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Show this ledger, and allow entries.", show_default="none")
    ] = None,
    sign_in: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The OIDC provider, and who may enter.", show_default="none")
    ] = None,
    keep_nothing: Annotated[
        bool, typer.Option("--keep-nothing", help="Write no study to disk. Each is forgotten once its tabs are closed.")
    ] = False,
) -> None:
    """Open the dashboard in a browser."""
    from scorecard.governance.auth import sign_ins
    from scorecard.governance.auth.access import read_sign_in

    if study:
        _check_study(study, ledger)
        os.environ[bundled.STUDY_VARIABLE] = str(study.absolute())
    settings = read_sign_in(sign_in) if sign_in else None
    # Always, so that what a shell happens to hold decides neither.
    os.environ[bundled.SIGN_IN_VARIABLE] = str(sign_in.absolute()) if sign_in else ""
    os.environ[bundled.LEDGER_VARIABLE] = ""
    os.environ[bundled.KEEP_NOTHING_VARIABLE] = "true" if keep_nothing else ""
    if ledger and not settings and host not in LOOPBACK:
        cause = f"there is no sign-in, so anyone who can reach {host} could write to it in your name."
        raise refusal("--ledger", f"{cause} Add --sign-in, or leave out --host or --ledger.")
    if ledger:
        _use_ledger(ledger)
    port = _free_port(host, port)
    tokens = _keep(study)
    if settings:
        sign_ins.check_can_be_kept()
        print(f"scorecard: people sign in at {settings.origin}, and only there.", *settings.warnings(), file=sys.stderr)
    elif host not in LOOPBACK:
        print(f"scorecard: listening on {host}. There is no sign-in, so use a network that you trust.", file=sys.stderr)
        for address in hosts_of(host):
            for use, token in tokens.items():
                print(f"  To {use} the study: http://{address}:{port}/?study={token}", file=sys.stderr)
    else:
        more = " --sign-in FILE" if ledger else ""
        how = f"start it again with --host 0.0.0.0 --port {port}{more}"
        print(f"scorecard: only this machine can reach the dashboard. For phones or colleagues, {how}", file=sys.stderr)
    # `streamlit run`, in this process, so that Ctrl-C reaches it on every system.
    sys.argv = ["streamlit", "run", str(bundled.APP), *streamlit_options(host, port, settings)]
    runpy.run_module("streamlit", run_name="__main__")


def _check_study(study: Path, ledger: Path | None) -> None:
    """A refusal belongs in the terminal, before any server starts. But no broken plan may bar a rollback."""
    from scorecard.governance.ledger.events import PromoteEvent
    from scorecard.loading import load_path

    try:
        load_path(study)
    except ScorecardError as error:
        if ledger is None:
            raise
        with ledger_at(ledger).reading() as tx:
            if tx.events.last(PromoteEvent) is None:
                raise
        print(f"scorecard: {error}\nThe Release page still shows what is live, and can roll it back.", file=sys.stderr)


def _keep(study: Path | None) -> dict[str, str]:
    """Gives the tokens of that study's links. A data folder that cannot be written is refused before any upload."""
    from scorecard.workspace.state import Access
    from scorecard.workspace.workspace import served

    try:
        if study is None:
            served().study("0" * 12).delete()  # which takes a lock, and so writes to the folder
            return {}
        state = (kept := served().of_file(study)).state
    except (OSError, ScorecardError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else str(error)
        fix = "Set SCORECARD_HOME to a folder of yours, or add --keep-nothing."
        raise refusal("Studies cannot be kept", f"{printable(cause)} {fix}") from None
    return {"edit": kept.token(state, Access.EDIT), "read": kept.token(state, Access.READ)}


def _use_ledger(path: Path) -> None:
    with ledger_at(path).reading() as book:
        book.events  # noqa: B018 (refuses a broken one)
        os.environ[bundled.LEDGER_VARIABLE] = str(book.ledger.path.absolute())


def streamlit_options(host: str, port: int | None, sign_in: "SignIn | None" = None) -> list[str]:
    """As flags, since those outrank the user's own Streamlit settings and environment."""
    names = ["*"] if host in EVERY_INTERFACE else dict.fromkeys([host, *LOOPBACK, *([sign_in.host] if sign_in else [])])
    # A proxy may rewrite the Host, and no header may stand in for a signed-in user.
    signing_in = [f"--server.corsAllowedOrigins={sign_in.origin}", "--server.trustedUserHeaders={}"] if sign_in else []
    return [
        f"--server.address={host}",
        *([f"--server.port={port}"] if port else []),
        *(f"--server.allowedHosts={name}" for name in names),
        *signing_in,
        "--server.enableAgentApi=false",
        "--browser.gatherUsageStats=false",
        "--client.showErrorDetails=none",
    ]


def _free_port(host: str, wanted: int | None) -> int:
    """Found here, since the links that are printed hold it."""
    cause = ""
    for port in [wanted] if wanted else _USUAL_PORTS:
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except (OSError, TypeError) as error:
            cause = str(getattr(error, "strerror", error)).split(" (")[0]
        else:
            return port
    address = f"{host}:{wanted}" if wanted else host
    raise refusal(address, f"the dashboard cannot listen here: {cause}. Choose another --port or --host.")
