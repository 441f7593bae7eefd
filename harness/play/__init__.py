"""Playing a game under the rules: the table and the players that a check calls."""
