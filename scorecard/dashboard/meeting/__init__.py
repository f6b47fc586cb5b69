"""Stakeholders' weights: the form, on a phone or at the presenter's screen, and what the room does with them."""
