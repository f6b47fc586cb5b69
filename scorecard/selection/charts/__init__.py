"""An outcome as Plotly charts."""
