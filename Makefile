PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: play mastermind test test-like-macos lint bench pictures clean

play: $(VENV)/has-game
	@$(BIN)/goldchase $(ARGS)

mastermind: $(VENV)/has-game
	@$(BIN)/mastermind $(ARGS)

test: $(VENV)/has-test
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

# On Linux. These tests mostly sleep, so more of them run at once.
test-like-macos: $(VENV)/has-test
	PYTHONPATH='$(CURDIR)/tests/systems/like_macos' $(BIN)/pytest -n 6 tests/game tests/systems $(ARGS)

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 -p goldchase -p mastermind

bench: $(VENV)/has-test
	$(BIN)/python -m benchmarks $(ARGS)

pictures: $(VENV)/has-test
	$(BIN)/python -m docs.pictures

clean:
	rm -rf $(VENV) dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

# The commands that an older pip writes take 2 ms longer to start.
$(VENV)/has-game: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"This needs Python 3.11 or later; name one, as in: make PYTHON=python3.13")'
	@echo "Setting up $(VENV) ..."
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --upgrade pip
	@$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q goldchase harness mastermind
	@touch $@

$(VENV)/has-test $(VENV)/has-lint: $(VENV)/has-%: $(VENV)/has-game
	@$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
