game: game.cpp mapfile.cpp traits.cpp
	g++ -std=c++17 game.cpp mapfile.cpp traits.cpp -o game -L. -lmap -lpanel -lncurses -lrt -pthread
