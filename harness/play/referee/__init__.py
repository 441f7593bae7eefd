"""The referee makes each thing happen in a game, has it judged, and blames any fault on a rule.

Every key is judged against the model in every check, but a fault fails only the check that is about
its rule. In any other check it is *noted*, and will fail its own check in the end. Then:

- If the model can follow the game past the fault, it adopts the board and play goes on.
- If not, the fault is *fatal*. `Blocked` is raised, and the same scene is played on another deal.
- Where there is a way around the fault, it goes into `Workarounds`, and later deals take it.

These words are used throughout:

    deal        one random placing of the gold and the players
    scene       a function that starts a game and plays one part of a check in it
    creator     the player who started the game; the others are joiners
    way         one key on one square; it is closed once it has gone wrong
    deed        the words for what a player has just done, with which a message begins
    witness     a player who presses a key that does nothing, to show us the board

`core` holds the state and does the blaming. `arrivals`, `keyboard` and `departures` are the three
things that happen at a table, and `scouting` finds the ways around an unread map and other keys.
"""
