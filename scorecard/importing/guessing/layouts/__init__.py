"""Tables that have anything other than one row for each trial."""
