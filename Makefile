PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint benchmarks

demo: .venv/core
	$(BIN)/ppl convert examples/models -o build/models.ttl
	$(BIN)/ppl validate build/models.ttl
	$(BIN)/ppl query build/models.ttl --name after --set task=choose_quote
	$(BIN)/ppl check build/models.ttl

test: .venv/test
	$(BIN)/pytest --numprocesses auto

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/test
	$(INSTALL) --editable '.[benchmarks]'
	$(BIN)/python -m benchmarks

.venv/core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/test: .venv/core
	$(INSTALL) --editable '.[test,lint]'
	touch $@
