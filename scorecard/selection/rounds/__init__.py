"""What the rounds of a study have saved, and how they are shown."""
