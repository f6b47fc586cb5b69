"""`scorecard evidence keygen`, `sign` and `verify`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scorecard.base.files.writing import OutputKind, check_not_an_input, write_output
from scorecard.base.wording import count, printable, series
from scorecard.cli.governance.calls import print_json
from scorecard.cli.printing import ForceOption, Format, FormatOption, print_sentence
from scorecard.cli.running import GATE_SAID_NO, emit

app = typer.Typer(help="Make keys, sign trial files, and verify a signature.")
PrivateKey = Annotated[Path, typer.Option("--key", metavar="NAME.pem", help="The private key that signs.")]
PublicKey = Annotated[Path, typer.Option("--key", metavar="NAME.pub", help="The public key that you trust.")]


@app.command()
def keygen(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="NAME", help="Writes NAME.pem and NAME.pub.")],
) -> None:
    """Make an Ed25519 key pair, and print the public key as a plan lists it."""
    from scorecard.governance.signing.keys import new_keys

    secret, public, key = new_keys(output)
    print(printable(f"Wrote {secret}, which must stay secret and out of git, and {public}."), file=sys.stderr)
    emit(f"{key}\n")


@app.command()
def sign(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The trial files.")],
    key: PrivateKey,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="ENVELOPE", help="The file to write.")],
    expires: Annotated[
        str | None, typer.Option(metavar="DATE", help="Its last good day, or the days from today, such as 180d.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Sign files as an in-toto Statement in a DSSE envelope."""
    from scorecard.governance.ledger import clock
    from scorecard.governance.signing.envelopes import envelope_for
    from scorecard.governance.signing.keys import read_private_key

    today = clock.today()
    last_day = None if expires is None else clock.day_to_come("--expires", expires, today)
    check_not_an_input(output, [*files, key])
    envelope = envelope_for(files, read_private_key(key), output, today, last_day)
    write_output(output, envelope, OutputKind.ENVELOPE, force=force)
    print(printable(f"Signed {count(len(set(files)), 'file')} in {output}."), file=sys.stderr)


@app.command()
def verify(
    envelope: Annotated[Path, typer.Argument(metavar="ENVELOPE", help="What sign wrote.")],
    key: PublicKey,
    output: FormatOption = Format.TABLE,
) -> None:
    """Check the signature, its date, and each file that it names. Exit 1 if it does not hold."""
    from scorecard.governance.ledger import clock
    from scorecard.governance.signing.envelopes import verify_envelope
    from scorecard.governance.signing.keys import read_public_key

    found = verify_envelope(envelope, read_public_key(key), clock.today())
    if output is Format.JSON:
        print_json(found)
    elif found.valid:
        until = f", through {found.expires_on}." if found.expires_on else "."
        print_sentence(f"The signature holds for {printable(series(list(found.files)))}{until}", output)
    else:
        print_sentence(" ".join(["The signature does not hold.", *(each.reason for each in found.problems)]), output)
    if not found.valid:
        raise typer.Exit(GATE_SAID_NO)
