"""From a study's trials to its figures, overall, by case and by slice."""
