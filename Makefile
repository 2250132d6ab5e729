# Each target installs what it needs into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The release that development is tested with; any from 2.2.2 works.
TORCH ?= torch==2.13.0

.PHONY: demo test test-oldest lint

demo: $(VENV)/.installed
	$(BIN)/pathreg demo -o pathreg-demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q

test-oldest:
	$(PYTHON) -m venv $(VENV)-oldest
	$(VENV)-oldest/bin/pip install --quiet torch==2.2.2 "numpy==1.26.*" pytest hypothesis --editable .
	$(VENV)-oldest/bin/pytest -q --ignore Testing/desktop --ignore Testing/module --ignore Testing/packaging

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet "$(TORCH)" --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
