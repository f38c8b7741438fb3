PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: audit test lint bench

audit: $(VENV)/.has-product
	$(BIN)/regretproof audit

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	.ci/typecheck $(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	set -e; for script in benchmarks/bench_*.py; do $(BIN)/python $$script; done

$(VENV)/.has-product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.has-%: $(VENV)/.has-product
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
