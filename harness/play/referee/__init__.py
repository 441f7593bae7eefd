"""The referee makes each thing happen in a game, has it judged, and blames any fault on a rule.

Every key is judged against the model in every check, but a fault fails only the check that is about
its rule. In any other check it is *noted*, and will fail its own check in the end. Then:

- If the model can follow the game past the fault, it adopts the board and play goes on.
- If not, the deal is `Blocked`, and the same scene is played on another deal.
- Where there is a way round the fault, it goes into `Workarounds`, and later deals take it.

`core` holds the state and does the blaming. `arrivals`, `keyboard` and `departures` are the three
things that happen at a table, and `scouting` finds the ways round an unread map and other keys.
"""
