"""Making studies: from bare results, from answers in the browser, and as anonymized copies."""
