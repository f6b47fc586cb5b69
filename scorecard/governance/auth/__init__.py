"""Who may use a dashboard: the sign-in file, and the sign-ins that have not ended."""
