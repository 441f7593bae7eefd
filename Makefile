PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: play mastermind test lint bench pictures clean

play: $(VENV)/has-game
	@$(BIN)/goldchase $(ARGS)

mastermind: $(VENV)/has-game
	@$(BIN)/mastermind $(ARGS)

test: $(VENV)/has-test
	$(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/has-test
	$(BIN)/python -m benchmarks $(ARGS)

pictures: $(VENV)/has-test
	$(BIN)/python -m docs.pictures

clean:
	rm -rf $(VENV) dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(VENV)/has-game: pyproject.toml
	@echo "Setting up $(VENV) ..."
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/has-test $(VENV)/has-lint: $(VENV)/has-%: $(VENV)/has-game
	@$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
