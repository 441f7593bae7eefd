from tests.game.conftest import drive, launch, map_file, puppet, refusal, room, stack

__all__ = ["drive", "launch", "map_file", "puppet", "refusal", "room", "stack"]
