"""The solver's guess, with the reason for it in words."""

from mastermind.solver.position import Position


def hint(position: Position, last: bool) -> tuple[str, str]:
    """A guess and why it is good. `last` says that no guess will follow it."""
    guess, count = position.best_guess(last), position.count
    if count == 1:
        return guess, "It is the only code left."
    if last:
        return guess, f"A last guess must be able to win, and this has 1 chance in {count:,}."
    split = position.split(guess)
    if split.possible:
        return guess, f"It could be the code, and leaves at most {split.largest:,} of {count:,}."
    code = position.promising_code()
    rival = position.split(code)
    if split.largest < rival.largest:
        why = (
            f"it leaves at most {split.largest:,} of {count:,}. "
            f"{code}, which could be, may leave {rival.largest:,}"
        )
    elif split.groups > rival.groups:
        why = (
            f"it splits the {count:,} codes into {split.groups} groups. "
            f"{code}, which could be, makes {rival.groups}"
        )
    else:
        why = "the codes that it leaves should be easier to tell apart"
    return guess, f"It cannot be the code, but {why}."
