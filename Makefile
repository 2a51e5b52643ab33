PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint install lock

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
