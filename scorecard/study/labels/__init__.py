"""People's labels, which check a judge: their files, their place among the trials, and what to ask about them."""
