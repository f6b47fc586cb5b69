"""What changed between two studies or recorded runs, and what moved the winner."""
