PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint benchmarks soak slim schemas constraints

demo: .venv/plain
	$(BIN)/footfall demo

test: .venv/dev
	$(BIN)/pytest --numprocesses=auto --dist=worksteal

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The other agents get an environment of their own, because they pin libraries and start with every interpreter.
benchmarks: .venv/dev
	$(INSTALL) --group benchmarks
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet --group peers
	$(BIN)/python -m benchmarks --peers .venv/peers/bin/python

soak: .venv/dev
	FOOTFALL_FAULT_SECONDS=1200 $(BIN)/pytest tests/faults/test_soak.py --quiet -rP --show-capture=stdout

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
