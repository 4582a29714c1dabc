PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable
SUPPORTED := -c "import sys; sys.exit(sys.version_info < (3, 11))"
# Empty while .venv has a Python that runs and is new enough. Otherwise it is made anew.
VENV := $(shell $(BIN)/python $(SUPPORTED) 2>/dev/null || echo new-venv)

.PHONY: demo test check wheel new-venv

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

new-venv:
	@$(PYTHON) $(SUPPORTED) || { echo "hiernum needs Python 3.11 or later. Name one, as in: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/.installed: pyproject.toml constraints.txt $(VENV)
	$(INSTALL) .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt $(VENV)
	$(INSTALL) ".[dev]"
	touch $@ .venv/.installed
