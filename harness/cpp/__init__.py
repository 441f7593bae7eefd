"""Building a folder of C++ sources against the kit, and finding out how to start the result."""

from pathlib import Path

KIT = Path(__file__).parent / "kit"
