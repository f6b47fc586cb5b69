"""The pages on which people label answers, and read where the judge disagrees with them."""
