"""The arguments that a refusal can name as its place."""

from enum import StrEnum


class Argument(StrEnum):
    """The place of bad input that an argument puts right. The command line shows it as that argument's flag."""

    BY = "by"
    CANNOT_PIN = "cannot pin"
    HEAD = "head"
    KEY = "key"
    LEDGER = "ledger"
    MANIFEST = "manifest"
    PR = "pr"
    REASON = "reason"
    ROUTING = "routing"
    STUDY = "study"
