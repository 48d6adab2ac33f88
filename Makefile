PYTHON ?= python3
BIN := .venv/bin
MANIFEST ?= $(or $(STYLESTREAM_TEST_DATA),../shared/data)/photos/manifest.csv
BASELINE ?= $(wildcard ../shared/tools/plain_baseline.py)

.PHONY: install demo test test-stack lint bench stack

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/stylestream demo

test: install
	$(BIN)/pytest --ignore tests/stack $(PYTEST_FLAGS)

test-stack: install
	$(BIN)/pytest tests/stack $(PYTEST_FLAGS)

stack: install
	exec $(BIN)/python -m infra.stack $(STACK_FLAGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks $(MANIFEST) $(if $(BASELINE),--baseline $(BASELINE)) $(BENCH_FLAGS)
