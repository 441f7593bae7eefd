"""Gold Chase: up to five processes race for gold on one board in shared memory."""

__version__ = "2.0.0"
