# `make` builds ./game from every .cpp file here. It needs g++ and the ncurses headers
# (on Debian and Ubuntu: apt install g++ make libncurses-dev).
CXXFLAGS = -std=c++17 -Wall -g
LDLIBS = -lncurses -lrt -pthread

game: $(patsubst %.cpp,%.o,$(wildcard *.cpp))
	$(CXX) $^ -o $@ $(LDLIBS)

%.o: %.cpp $(wildcard *.h)
	$(CXX) $(CXXFLAGS) -c $<

clean:
	rm -f game *.o

.PHONY: clean
