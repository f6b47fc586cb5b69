"""Ed25519 keys in PEM files."""

from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scorecard.base.errors import refusal
from scorecard.base.files.writing import check_is_new, key_written_with, write_whole
from scorecard.base.wording import printable
from scorecard.plan.models.signatures import parse_public_key
from scorecard.readers.files import read_file
from scorecard.readers.text import decode
from scorecard.study.dsse import public_of

_PEM = serialization.Encoding.PEM


def new_keys(name: Path) -> tuple[Path, Path, str]:
    """The private key's file, the public key's, and that key."""
    stem = str(name.with_suffix("") if name.suffix in (".pem", ".pub") else name)
    secret, public, key = Path(f"{stem}.pem"), Path(f"{stem}.pub"), Ed25519PrivateKey.generate()
    for path in (secret, public):
        check_is_new(path, "a key is never overwritten")
    private_pem = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public_pem = key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    with key_written_with(public, public_pem, secret, private_pem):
        write_whole(public, public_pem)
    return secret, public, public_of(key)


def _text_of(path: Path) -> str:
    return decode(printable(str(path)), read_file(path, path.name).data)[0]


def read_private_key(path: Path) -> Ed25519PrivateKey:
    text, place = _text_of(path), printable(str(path))
    if "BEGIN PUBLIC KEY" in text:
        raise refusal(place, "this is a public key, which cannot sign. Give the private one, NAME.pem.")
    try:
        key = serialization.load_pem_private_key(text.encode(), password=None)
    except TypeError:
        raise refusal(place, "this key has a password. Give one without: openssl pkey -in KEY -out PLAIN.pem") from None
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise refusal(place, "this is no Ed25519 private key in PEM. scorecard evidence keygen makes one.")
    return key


def read_public_key(path: Path) -> str:
    try:
        return parse_public_key(_text_of(path))
    except ValueError as error:
        is_secret = "private key" in str(error)
        fix = "this is no Ed25519 public key in PEM. Give NAME.pub, from scorecard evidence keygen."
        raise refusal(printable(str(path)), str(error) if is_secret else fix) from None
