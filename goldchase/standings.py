"""A match's standings as a table, for the screen and for printing on the way out."""

from goldchase.terminal.text import clip, harmless, width
from goldchase.view import Player, View

_NUMBERS = "  won found stole"
_RANK_WIDTH = len("1. ")


def table(view: View, columns: int) -> tuple[str, list[tuple[Player, str]]]:
    """The heading, and a row for each player, the best first. Names are cut to fit `columns`."""
    players = view.standings()
    names = [_name(view, player, columns - _RANK_WIDTH - len(_NUMBERS)) for player in players]
    longest = max(map(width, names), default=0)
    rows = []
    for player, name in zip(players, names, strict=True):
        rank = 1 + sum(other.wins > player.wins for other in players)
        numbers = f"{player.wins:5} {player.finds:5} {player.steals:5}"
        rows.append((player, f"{rank}. {name}{' ' * (longest - width(name))}{numbers}"))
    return " " * (_RANK_WIDTH + longest) + _NUMBERS, rows


def _name(view: View, player: Player, columns: int) -> str:
    tag = ""
    if not player.number:
        tag = " (left)"
    elif player.number == view.number:
        tag = " (you)"
    name = harmless(view.name_of(player.number, player.name))
    return clip(name, max(columns - len(tag), 1)) + tag


def lines(view: View) -> list[str]:
    """The standings under a title."""
    assert view.match
    if view.match.phase == "over":
        title = f"Final standings: {view.call(view.last_winner)} won the match."
    else:
        title = f"Standings in round {view.round}; first to {view.match.wins_needed} wins."
    heading, rows = table(view, 60)
    return [harmless(title), heading, *(row for _, row in rows)]
