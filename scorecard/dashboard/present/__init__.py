"""The Present page: a stage of one fixed size, which the browser scales to the window."""
