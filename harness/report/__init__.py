"""Reports: one for the terminal, and files for other programs."""
