PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint install lock lowest

demo:
	@$(PYTHON) scripts/install.py $(VENV)
	$(BIN)/sensebridge demo

test: lint
	$(BIN)/sensebridge setup --engine --deep
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install:
	@$(PYTHON) scripts/install.py $(VENV) dev

# Pin every dependency again, after a change to pyproject.toml.
lock: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev \
		--no-header --no-annotate --output-file requirements.lock pyproject.toml

# The tests with the oldest version of each dependency that pyproject.toml allows.
lowest: install
	$(BIN)/uv venv --quiet --clear $(VENV)/lowest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --extra deep pyproject.toml \
		| $(BIN)/uv pip install --python $(VENV)/lowest --constraint - --editable ".[dev]"
	$(VENV)/lowest/bin/pytest
