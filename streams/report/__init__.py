"""An evaluation, shown in the terminal or as a page."""
