"""The ledger, frozen plans and the checklist. The only layer with a clock, which it is given."""
