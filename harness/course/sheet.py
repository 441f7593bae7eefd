"""A CSV file in which some cells can be changed, and every other byte stays as it was.

The csv module cannot do this, since it forgets how each cell was quoted and each line was ended.
"""

import codecs
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

DELIMITERS = ",;\t|"


@dataclass(frozen=True, slots=True)
class Cell:
    text: str  # without its quotes and the spaces round it
    start: int
    end: int


def normalised(text: str) -> str:
    """A name with its case and spacing evened out."""
    return " ".join(text.replace("_", " ").casefold().split())


class Sheet:
    def __init__(self, data: bytes, delimiter: str) -> None:
        """Bytes that are not UTF-8, as from Excel's plain CSV, are carried through unread."""
        # Python's "utf-16" would write the file back in this machine's byte order.
        big_endian = data.startswith(codecs.BOM_UTF16_BE)
        self._encoding = "utf-16-be" if big_endian else json.detect_encoding(data)
        self._text = data.decode(self._encoding, "surrogateescape")
        self.delimiter = delimiter
        self.rows: list[list[Cell]] = [[]]
        rest = f"[^{delimiter}\r\n]*+"
        cell = re.compile(
            rf'(\ufeff? *"((?:[^"]++|"")*+)"{rest}|{rest})([{delimiter}]|\r*\n|\r|\Z)'
        )
        for match in cell.finditer(self._text):
            text = match[1] if match[2] is None else match[2].replace('""', '"')
            self.rows[-1].append(Cell(text.lstrip("\ufeff").strip(), *match.span(1)))
            if not match[3]:
                break
            if match[3] != delimiter:
                self.rows.append([])

    def text(self, row: int, column: int) -> str:
        """Empty past the end of a row, since Excel leaves out a row's last empty cells."""
        cells = self.rows[row]
        return cells[column].text if column < len(cells) else ""

    def headings(self, row: int) -> list[str]:
        return [normalised(cell.text) for cell in self.rows[row]]

    def below(self, heading: int, column: int) -> dict[int, str]:
        """A column's texts by row, without empty cells and repeats of the heading."""
        texts = {row: self.text(row, column) for row in range(heading + 1, len(self.rows))}
        ignored = ("", self.text(heading, column))
        return {row: text for row, text in texts.items() if text not in ignored}

    def with_column(self, column: int, texts: Mapping[int, str]) -> bytes:
        """The file with new text in this column of these rows. The texts hold no quotes."""
        parts, done = [], 0
        for row, text in sorted(texts.items()):
            cells = self.rows[row]
            missing = max(0, column + 1 - len(cells))
            cell = Cell("", cells[-1].end, cells[-1].end) if missing else cells[column]
            if self.delimiter in text or self._text.startswith('"', cell.start, cell.end):
                text = f'"{text}"'
            parts += [self._text[done : cell.start], self.delimiter * missing, text]
            done = cell.end
        return "".join([*parts, self._text[done:]]).encode(self._encoding, "surrogateescape")
