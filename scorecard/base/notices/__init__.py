"""Questions, warnings and notes about a study, each with a code and fields."""
