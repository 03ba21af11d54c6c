PYTHON ?= python3
DATA ?= ../shared/data
BIN = .venv/bin

.PHONY: demo test lint weights benchmark

demo: .venv/installed
	$(BIN)/newsprism demo --html demo.html

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

weights: .venv/installed
	$(BIN)/newsprism refit $(DATA) -o src/newsprism/weights

benchmark: .venv/installed .venv-peer/installed
	$(BIN)/python benchmarks/accuracy.py $(DATA)
	$(BIN)/python benchmarks/speed.py $(DATA) .venv-peer/bin/python

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

.venv-peer/installed:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet torch==2.13.0 sentence-transformers==5.2.0
	touch $@
