"""English wording that both games share."""


def counted(number: int, noun: str) -> str:
    """A number with its noun, for example "1 guess", "2 guesses" or "1,296 codes"."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{number:,} {noun}{ending}"
