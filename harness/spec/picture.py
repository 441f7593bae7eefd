"""Boards as text, for reports."""

from harness.spec.board import ANY_GOLD, FOOL, GOLD, SEATS, WALL, Layout, bit, differences

ROWS, COLS, LISTED = 11, 32, 4
SYMBOLS = {0: ".", WALL: "*", GOLD: "G", FOOL: "F"} | {bit(n): str(n) for n in SEATS}
NAMES = {bit(n): f"player {n}" for n in SEATS} | {
    WALL: "wall",
    GOLD: "real gold",
    FOOL: "fool's gold",
}


def contents(value: int) -> str:
    if value.bit_count() > 3:
        return f"the byte {value:#04x}"
    return " + ".join(name for mask, name in NAMES.items() if value & mask) or "empty floor"


def symbol(value: int) -> str:
    return SYMBOLS.get(value) or SYMBOLS.get(value & ~ANY_GOLD) or "+"


def window(centre: int, size: int, limit: int) -> range:
    start = max(0, min(centre - size // 2, limit - size))
    return range(start, min(limit, start + size))


def compare(
    layout: Layout, left: bytes, right: bytes, titles: tuple[str, str] = ("expected", "actual")
) -> str:
    """Two boards side by side, cropped around their first difference, each difference marked."""
    changed = differences(left, right)
    row, col = divmod(changed[0] if changed else 0, layout.cols)
    rows, cols = window(row, ROWS, layout.rows), window(col, COLS, layout.cols)
    width = max(len(cols), len(titles[0])) + 4
    lines = [titles[0].ljust(width) + titles[1]]
    for row in rows:
        squares = [row * layout.cols + col for col in cols]
        one, other = ("".join(symbol(board[s]) for s in squares) for board in (left, right))
        lines.append(one.ljust(width) + other)
        marks = "".join(" " if left[s] == right[s] else "^" for s in squares)
        if "^" in marks:
            lines.append((marks.ljust(width) + marks).rstrip())
    if len(rows) * len(cols) < len(left):
        lines.append(f"(rows {rows[0] + 1}-{rows.stop}, columns {cols[0] + 1}-{cols.stop})")
    lines += [
        f"{layout.name(s)}: {titles[0]} {contents(left[s])}, {titles[1]} {contents(right[s])}"
        for s in changed[:LISTED]
    ]
    if len(changed) > LISTED:
        lines.append(f"and {len(changed) - LISTED} more")
    return "\n".join(lines)


def show(layout: Layout, board: bytes) -> str:
    """One board, or its top left corner."""
    starts = range(0, len(board), layout.cols)[:ROWS]
    width = min(layout.cols, 2 * COLS)
    return "\n".join("".join(map(symbol, board[start : start + width])) for start in starts)
