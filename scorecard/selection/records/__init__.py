"""An outcome as JSON: the models of the result, and how they are filled."""
