"""Makes the manual's pictures, by playing the real games in a terminal emulator."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from html import escape
from pathlib import Path

from goldchase.rules.match import RESULT
from tests.support.pty import Pty
from tests.support.rooms import status_of, walk
from tests.support.seeded import Script

SEED = 7
WIDTH, HEIGHT, MARGIN = 9, 19, 12
PAPER, INK = "#16181d", "#d8dadf"
NAMED = {
    "black": "#16181d",
    "red": "#f2635f",
    "green": "#6fcf6a",
    "brown": "#e8c547",
    "blue": "#5f8ff0",
    "magenta": "#e07be0",
    "cyan": "#4fd0dc",
    "white": "#f4f4f4",
}
ARMS = dict(zip("│─┘┐└┌┤├┴┬┼", "ud lr ul dl ur dr udl udr ulr dlr udlr".split(), strict=True))  # noqa: SIM905
HEAVY = {"║": "ud", "═": "lr", "╝": "ul", "╗": "dl", "╚": "ur", "╔": "dr"}
STROKES = {
    "u": f"v-{HEIGHT / 2}",
    "d": f"v{HEIGHT / 2}",
    "l": f"h-{WIDTH / 2}",
    "r": f"h{WIDTH / 2}",
}


def shapes(pty: Pty) -> Iterator[str]:
    """Lines and shading are drawn, not typeset, so that they join whatever the reader's font."""
    paths: dict[str, list[str]] = {}
    for row in range(pty.screen.lines):
        for col in range(pty.screen.columns):
            cell, x, y = pty.cell(row, col), col * WIDTH, row * HEIGHT
            ink = INK if cell.fg == "default" else NAMED.get(cell.fg, f"#{cell.fg}")
            paper = PAPER if cell.bg == "default" else NAMED.get(cell.bg, f"#{cell.bg}")
            ink, paper = (paper, ink) if cell.reverse else (ink, paper)
            box, middle = f"M{x} {y}h{WIDTH}v{HEIGHT}h-{WIDTH}z", x + WIDTH / 2
            if paper != PAPER:
                paths.setdefault(f'fill="{paper}"', []).append(box)
            if cell.data == "░":
                paths.setdefault(f'fill="{ink}" opacity=".22"', []).append(box)
            elif cell.data in HEAVY:
                arms = (f"M{middle} {y + HEIGHT / 2}{STROKES[arm]}" for arm in HEAVY[cell.data])
                style = f'stroke="{ink}" stroke-width="3" stroke-linecap="square"'
                paths.setdefault(style, []).extend(arms)
            elif cell.data in ARMS:
                arms = (f"M{middle} {y + HEIGHT / 2}{STROKES[arm]}" for arm in ARMS[cell.data])
                paths.setdefault(f'stroke="{ink}" stroke-linecap="square"', []).extend(arms)
            elif cell.data.strip():
                extra = ' font-weight="bold"' * cell.bold
                extra += ' text-decoration="underline"' * cell.underscore
                place = f'x="{middle}" y="{y + 14}" fill="{ink}"'
                yield f"<text {place}{extra}>{escape(cell.data)}</text>"
    yield from (f'<path {style} d="{"".join(parts)}"/>' for style, parts in paths.items())


def save(pty: Pty, name: str) -> None:
    pty.pump(0.3)
    width, height = pty.screen.columns * WIDTH + 2 * MARGIN, pty.screen.lines * HEIGHT + 2 * MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="15" text-anchor="middle" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
        f'<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>',
        f'<g transform="translate({MARGIN} {MARGIN})">',
        *sorted(shapes(pty), key=lambda shape: shape.startswith("<text")),
        "</g></svg>\n",
    ]
    (Path(__file__).parent / name).write_text("\n".join(lines), encoding="utf-8")


def goldchase() -> None:
    """Three people play a match to three wins. Ann's screen is saved twice on the way."""
    room, script = f"picture-{os.getpid()}", Script("caverns", SEED, players=3, wins=3)
    command = [sys.executable, "-m", "goldchase", "caverns", f"--seed={SEED}", "--wins=3"]
    with ExitStack() as stack:
        players = []
        for name in ("ann", "bob", "cy"):
            players.append(stack.enter_context(Pty([*command, "--room", room, "--name", name])))
            players[-1].expect("? help")
        ann, bob, _ = players

        def play(number: int, keys: str) -> None:
            walk(room, players[number - 1], number, keys)
            for player in players:
                player.pump(0)

        def win(number: int) -> None:
            play(number, script.win(number))
            script.wait(RESULT)
            ann.until(lambda: status_of(room).round == script.status.round)

        for player in players:
            player.send("r")
        script.start_match()
        ann.expect("starts in")
        for winner in (2, 1, 3, 2):
            win(winner)
        bob.send("bone more and the match is mine\r")
        bob.expect("You to all")
        play(1, script.take_fools_gold(1))
        play(1, script.walk(1, script.status.gold, most=5))
        ann.expect("lies")
        save(ann, "goldchase.svg")
        play(1, script.take_gold(1))
        play(2, script.walk(2, script.square(1)) + script.escape(2))
        ann.expect("wins the match")
        time.sleep(0.5)
        save(ann, "standings.svg")


def mastermind() -> None:
    with Pty([sys.executable, "-m", "mastermind", "--code", "FACE"]) as pty:
        pty.expect("Mastermind")
        pty.send("aabb\rccdd\reeff\rt")
        pty.expect("Hint: ")
        save(pty, "mastermind.svg")


if __name__ == "__main__":
    goldchase()
    mastermind()
