"""The checks that a machine makes. Only a run of the checklist imports those that start a program."""
