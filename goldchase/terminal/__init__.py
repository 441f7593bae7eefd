"""What both games need from a terminal. It knows neither game.

screen            `Terminal`, which a game draws on and reads events from; start here
keys, colours     the names of events and of colours
text              makes text harmless, and measures it
signals           Ctrl-C, Ctrl-Z and the like, acted on only where that is safe
console           what differs between systems: `posix` with its `parser`, and `windows`
waiting, kernel32 sleeping until there is input, on POSIX and on Windows
"""
