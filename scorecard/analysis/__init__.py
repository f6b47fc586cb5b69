"""How sure an outcome is: over other samples of cases, and over other weights. It changes no gate and no score."""
