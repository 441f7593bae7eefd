"""Where each part of the screen goes. From the top: roster, field, status line, log and keys."""

from goldchase.records import Record

_PANEL_COLS = 80
"""The panels are as wide as the map, or this wide if the map is narrower."""
_ONE_ROW_OF_KEYS = 74
"""In fewer columns than this, the keys need two rows."""
_CARD_ROWS = 18
_MOST_LOG_ROWS = 8


class Frame(Record):
    """The parts stay together, in the middle of a window that is larger than they need."""

    left: int
    cols: int
    roster_row: int
    field_rows: int
    log_rows: int
    key_rows: int

    @property
    def field_row(self) -> int:
        return self.roster_row + 1

    @property
    def status_row(self) -> int:
        return self.field_row + self.field_rows

    @property
    def log_row(self) -> int:
        return self.status_row + 1

    @property
    def key_row(self) -> int:
        return self.log_row + self.log_rows


def fit(rows: int, cols: int, map_rows: int, map_cols: int, has_cards: bool) -> Frame:
    """The frame for a map in a window. A match's cards need some rows, however small the map."""
    key_rows = 2 if cols < _ONE_ROW_OF_KEYS and rows >= 16 else 1
    least_log = _least_log_rows(rows, key_rows)
    free = rows - 2 - key_rows
    field_rows = max(min(max(map_rows, _CARD_ROWS * has_cards), free - least_log), 0)
    log_rows = max(min(free - field_rows, _MOST_LOG_ROWS), 0)
    width = min(cols, max(map_cols, _PANEL_COLS))
    top = max(free - field_rows - log_rows, 0) // 2
    return Frame((cols - width) // 2, width, top, field_rows, log_rows, key_rows)


def _least_log_rows(rows: int, key_rows: int) -> int:
    """The rows that the log keeps, even if the map must scroll for them."""
    if rows >= 20:
        return 4 - key_rows
    if rows >= 14:
        return 2
    return 1 if rows >= 8 else 0
