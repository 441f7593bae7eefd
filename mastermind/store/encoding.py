"""The store's contents as JSON, and back. Nothing that is read is taken on trust.

A change to the format needs a new `VERSION`, a step here that reads the older one, and a sample
beside `tests/mastermind/samples/games-1.json`.
"""

import json
from datetime import date
from typing import Any, TypeVar

from mastermind import daily
from mastermind.game import LOST, Game, Kind
from mastermind.rules import Rules
from mastermind.store.contents import Contents, DailyResult, Notes, Saved, Series

T = TypeVar("T")

VERSION = 1
GAME_NUMBERS = range(1, 1 << 30)


class Damaged(Exception):
    """The file is not one that Mastermind wrote."""


class Newer(Exception):
    """The file was written by a later Mastermind."""


def encode(contents: Contents) -> bytes:
    document = {
        "version": VERSION,
        "show_count": contents.show_count,
        "unfinished": [
            {
                "number": saved.number,
                "game": _encode_game(saved.game),
                "command": _encode_kind(saved.command),
                "notes": dict(zip(Notes._fields, saved.notes, strict=True)),
            }
            for saved in contents.unfinished.values()
        ],
        "series": [
            {"kind": _encode_kind(kind), "hinted": hinted, "results": results}
            for (kind, hinted), results in contents.results.items()
        ],
        "dailies": {
            day.isoformat(): {"result": result, "hinted": hinted}
            for day, (result, hinted) in contents.dailies.items()
        },
        "last_daily": contents.last_daily and _encode_game(contents.last_daily),
    }
    return json.dumps(document).encode() + b"\n"


def _encode_kind(kind: Kind) -> dict[str, object]:
    return {**kind.rules._asdict(), "limit": kind.limit, "hard": kind.hard, "source": kind.source}


def _encode_game(game: Game) -> dict[str, object]:
    return {
        "kind": _encode_kind(game.kind),
        "code": game.code,
        "guesses": [turn.guess for turn in game.turns],
        "hinted": sorted(game.hinted),
        "given_up": game.given_up,
        "day": game.day and game.day.isoformat(),
    }


def decode(data: bytes) -> Contents:
    """Raises `Damaged` or `Newer`."""
    try:
        document = json.loads(data)
        if _typed(document["version"], int) > VERSION:
            raise Newer
        _require(document["version"] == VERSION)
        return _decode_contents(document)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise Damaged from error


def _require(condition: bool) -> None:
    if not condition:
        raise Damaged


def _typed(value: object, wanted: type[T]) -> T:
    if type(value) is not wanted:
        raise Damaged
    return value


def _decode_contents(document: Any) -> Contents:
    contents = Contents()
    contents.show_count = _typed(document["show_count"], bool)
    for saved in map(_decode_saved, _typed(document["unfinished"], list)):
        _require(saved.number not in contents.unfinished)
        contents.unfinished[saved.number] = saved
    for each in _typed(document["series"], list):
        series = Series(_decode_kind(each["kind"]), _typed(each["hinted"], bool))
        _require(series not in contents.results and series.kind.source in ("random", "friend"))
        contents.results[series] = _decode_results(each["results"], series.kind)
    dailies = _typed(document["dailies"], dict)
    results = _decode_results([each["result"] for each in dailies.values()], daily.KIND)
    for (day, each), result in zip(dailies.items(), results, strict=True):
        hinted = _typed(each["hinted"], bool)
        contents.dailies[date.fromisoformat(day)] = DailyResult(result, hinted)
    if document["last_daily"] is not None:
        game = contents.last_daily = _decode_game(document["last_daily"])
        _require(game.over and game.day in contents.dailies)
    return contents


def _decode_results(value: object, kind: Kind) -> list[int]:
    results = _typed(value, list)
    _require(set(map(type, results)) <= {int})
    _require(all(LOST <= result <= kind.limit for result in set(results)))
    return results


def _decode_kind(fields: Any) -> Kind:
    length, colours, limit = (_typed(fields[name], int) for name in ("length", "colours", "limit"))
    rules = Rules(length, colours, _typed(fields["repeats"], bool))
    _require(limit > 0 and fields["source"] in ("random", "daily", "friend"))
    return Kind(rules, limit, hard=_typed(fields["hard"], bool), source=fields["source"])


def _decode_game(fields: Any) -> Game:
    kind = _decode_kind(fields["kind"])
    day = None if fields["day"] is None else date.fromisoformat(fields["day"])
    _require((kind.source == "daily") == (day is not None))
    game = Game(kind, kind.rules.as_code(_typed(fields["code"], str)), day=day)
    for guess in _typed(fields["guesses"], list):
        game = game.after_guess(_typed(guess, str))
    hinted = frozenset(_typed(number, int) for number in _typed(fields["hinted"], list))
    return game._replace(hinted=hinted, given_up=_typed(fields["given_up"], bool))


def _decode_saved(fields: Any) -> Saved:
    number, game = _typed(fields["number"], int), _decode_game(fields["game"])
    _require(number in GAME_NUMBERS and not game.over)
    notes = Notes(*(_typed(fields["notes"][name], str) for name in Notes._fields))
    rules = game.kind.rules
    for pegs in (notes.row, notes.held):
        _require(len(pegs) in (0, rules.length) and set(pegs) <= {".", *rules.letters})
    _require(set(notes.crossed) <= set(rules.letters))
    return Saved(number, game, _decode_kind(fields["command"]), notes)
