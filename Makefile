PYTHON ?= python3
DATA ?= ../shared/data
CODEX = $(DATA)/kg/codex-s
BIN = .venv/bin
LOWEST_TESTS = article/test_dates.py formats/test_reading.py formats/test_misreading.py formats/test_pages.py net \
	collection/test_watching.py web/test_http.py

.PHONY: demo test test-lowest lint docs places weights encoder benchmark benchmark-large benchmark-papers

demo: .venv/installed
	$(BIN)/newsprism demo --html demo.html

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

# The base install, with the lowest version of each dependency that pyproject.toml allows.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/newsprism demo >/dev/null
	.venv-lowest/bin/pytest $(LOWEST_TESTS:%=tests/%)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/cog --check docs/commands.md

encoder: .venv/installed-dev
	$(BIN)/python benchmarks/shipped.py $(DATA) src/newsprism/weights --only encoder

weights: .venv/installed-dev
	$(BIN)/python benchmarks/shipped.py $(DATA) src/newsprism/weights

places: .venv/installed-dev
	$(BIN)/python benchmarks/places.py

docs: .venv/installed-dev
	$(BIN)/cog -r docs/commands.md

benchmark: .venv/installed-dev .venv-peer/installed
	$(BIN)/python benchmarks/accuracy.py $(DATA)
	$(BIN)/python benchmarks/stream.py $(DATA)
	for name in annotation languages encoder teachers; do $(BIN)/python benchmarks/$$name.py $(DATA) || exit; done
	$(BIN)/python benchmarks/credibility.py $(DATA)
	$(BIN)/python benchmarks/speed.py $(DATA) .venv-peer/bin/python

benchmark-large: .venv/installed-dev
	for name in collection scale readers exports interfaces; do $(BIN)/python benchmarks/$$name.py $(DATA) || exit; done

benchmark-papers: .venv/installed-dev
	$(BIN)/python benchmarks/graph_systems.py $(DATA) build/papers
	$(BIN)/newsprism graph train $(CODEX)/train.tsv.gz -o build/papers/graph \
		--test $(CODEX)/valid.tsv.gz --test $(CODEX)/test.tsv.gz
	$(BIN)/newsprism graph aliases $(DATA)/kg/entities.jsonl.gz -o build/papers/graph
	$(BIN)/python benchmarks/similarity_systems.py $(DATA) build/papers
	$(BIN)/python benchmarks/knowledge.py $(DATA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	touch $@ .venv/installed

.venv-lowest/installed: pyproject.toml .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv-lowest hypothesis openpyxl pytest trustme
	touch $@

.venv-peer/installed:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet torch==2.13.0 'sentence-transformers[onnx]==5.2.0'
	touch $@
