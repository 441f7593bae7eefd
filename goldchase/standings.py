"""A match's standings as a table, for the screen and for printing on the way out."""

from goldchase.terminal.text import clip, harmless, width
from goldchase.view import Player, View

_NUMBERS = "  won found stole"


def table(view: View, columns: int) -> tuple[str, list[tuple[Player, str]]]:
    """The heading, and a row for each player, the best first. Rows are at most `columns` wide."""
    players = view.standings()
    tags = [" (you)" if p.number == view.number else "" if p.number else " (left)" for p in players]
    room = max(columns - len(_NUMBERS) - 3, 1)
    names = [
        clip(harmless(view.name_of(player.number, player.name)), max(room - len(tag), 1)) + tag
        for player, tag in zip(players, tags, strict=True)
    ]
    longest = max(map(width, names), default=0)
    rows = []
    for player, name in zip(players, names, strict=True):
        rank = 1 + sum(other.wins > player.wins for other in players)
        numbers = f"{player.wins:5} {player.finds:5} {player.steals:5}"
        rows.append((player, f"{rank}. {name}{' ' * (longest - width(name))}{numbers}"))
    return " " * (longest + 3) + _NUMBERS, rows


def lines(view: View) -> list[str]:
    """The standings under a title."""
    assert view.match
    if view.match.phase == "over":
        title = f"Final standings: {view.call(view.last_winner)} won the match."
    else:
        title = f"Standings in round {view.round}; first to {view.match.wins_needed} wins."
    heading, rows = table(view, 60)
    return [harmless(title), heading, *(row for _, row in rows)]
