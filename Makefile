PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint benchmarks slim schemas constraints

demo: .venv/plain
	$(BIN)/footfall demo

test: .venv/dev
	$(BIN)/pytest --numprocesses=auto --dist=worksteal

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/dev
	$(INSTALL) --group benchmarks
	$(BIN)/python -m benchmarks

slim: .venv/dev
	$(BIN)/python slim/build.py

schemas: .venv/plain
	$(BIN)/python -m footfall.schemas schemas

# Pins the latest release of every library.
constraints: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --upgrade --upgrade-strategy eager --editable '.[all]' --group dev --group benchmarks
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[all]' --group dev
	touch $@ .venv/plain
