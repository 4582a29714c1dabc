PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test check wheel

demo: .venv/.installed
	$(BIN)/hiernum train --out models/demo
	$(BIN)/hiernum score models/demo --explain "Militants killed civilians in an assault." "The terrorist attack led to civilian casualties."
	$(BIN)/hiernum score models/demo --explain "The attack caused civilian casualties." "The attack caused no civilian casualties."

test: .venv/.installed-dev
	$(BIN)/python -m pytest

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel: .venv/.installed-dev
	.ci/wheel

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev]"
	touch $@ .venv/.installed
