"""The help and the invitation, which fill the window but for a line on how the game stands."""

import shlex

from goldchase.render.curses_map.frame import Frame
from goldchase.render.curses_map.panels import Panels
from goldchase.terminal.screen import Terminal
from goldchase.terminal.text import harmless, wrap
from goldchase.view import View

_GOAL = "Only one $ is real gold. Step on it, then walk off the board at an exit (an arrow) to win."
_STEALING = "Step on whoever has the real gold to steal it."
_MATCH_RULES = (
    "Fool's gold tells you which way the real gold lies, and x marks what that rules out. "
    "The carrier @ is slower: step on them to steal it, which stuns them (*)."
)
_PLAYER_KEYS = """\
Move: arrows, h j k l, or a s w d
Run: the same with Shift
Space: point me out
{round_keys}
+ -: add, remove a bot; t: their skill
i: invite a friend
b: talk to all; m: to one player
PgUp, PgDn: earlier notices
Q: quit"""
_FREE_PLAY_KEYS = "p: play a match; r: next round"
_MATCH_KEYS = "r: ready; n: wins needed; f: free play"
_SPECTATOR_KEYS = """\
1 to 5: follow that player
Pan: arrows, h j k l, or a s w d
PgUp, PgDn: earlier notices
Q: quit"""
_BRIEF = ["Real $ to exit", "arrows move", "p match, b talk", "r round, Q quit"]
_BRIEF_FOR_SPECTATORS = ["1-5 follow", "arrows pan", "Q quit"]

_COLUMNS = 60
_ROWS_FOR_STATUS = 8


def paint(terminal: Terminal, view: View, panels: Panels, now: float, invitation: bool) -> None:
    """Paint the longest wording that fits."""
    has_status = terminal.rows >= _ROWS_FOR_STATUS
    columns, rows = min(terminal.cols, _COLUMNS), terminal.rows - 1 - has_status
    for wording in _invitation(view) if invitation else _help(view):
        lines = [line for paragraph in wording for line in wrap(harmless(paragraph), columns)]
        if len(lines) <= rows:
            break
    top, left = has_status + max(0, (rows - len(lines)) // 2), (terminal.cols - columns) // 2
    for row, line in enumerate(lines[:rows], top):
        terminal.put(row, left, line)
    if has_status:
        panels.status(Frame(0, terminal.cols, 0, 0, 0, 0), 0, now)
    way_back, style = "Esc goes back", terminal.style(bold=True)
    if view.match and view.match.is_under_way:
        way_back = "The round is on! Esc goes back" if terminal.cols >= 30 else "Round on! Esc"
        style = terminal.badge("red")
    terminal.put(terminal.rows - 1, 0, way_back, style)


def _help(view: View) -> list[list[str]]:
    rules = [_GOAL, _MATCH_RULES] if view.match else [_GOAL, *[_STEALING] * view.steal]
    if view.watching:
        keys = _SPECTATOR_KEYS.splitlines()
        return [["You are watching.", "", *rules, "", *keys], keys, _BRIEF_FOR_SPECTATORS]
    round_keys = _MATCH_KEYS if view.match else _FREE_PLAY_KEYS
    keys = _PLAYER_KEYS.format(round_keys=round_keys).splitlines()
    return [[*_spaced(rules), *keys], [*rules, *keys], [_GOAL, *keys], keys, _BRIEF]


def _invitation(view: View) -> list[list[str]]:
    room = shlex.quote(view.room)
    command = f"goldchase --room={room}" if view.room[0] == "-" else f"goldchase --room {room}"
    paragraphs = [
        "A friend joins from another terminal on this machine, logged in as you:",
        f"  {command} --name bob",
        "From another machine, they ssh to this one first. The manual's page on playing shows how "
        "to give them a key that can only play.",
        "With --watch they look on instead.",
    ]
    return [_spaced(paragraphs), paragraphs[:2], [command]]


def _spaced(paragraphs: list[str]) -> list[str]:
    return [line for paragraph in paragraphs for line in (paragraph, "")]
