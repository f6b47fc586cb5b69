"""Plotly figures. They read well on a light and on a dark background."""
