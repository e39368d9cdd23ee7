# Every target does its own set-up. It needs Python 3.11 or later: `make demo PYTHON=python3.12`.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-stack soak bench lint install docs lock

demo: $(INSTALLED)
	@$(BIN)/teamlore demo

install: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

test-stack: $(INSTALLED)
	$(BIN)/pytest tests/stack

soak: $(INSTALLED)
	$(BIN)/python -m tests.soak

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.peers

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python -m tests.reference

LOCK := $(BIN)/uv pip compile --quiet --universal --python-version=3.11 --generate-hashes --no-header --no-annotate
lock:
	$(LOCK) pyproject.toml --extra=dev --extra=tune --output-file=requirements-dev.txt
	$(LOCK) pyproject.toml --constraint=requirements-dev.txt --output-file=requirements.txt

$(INSTALLED): requirements-dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("teamlore needs Python 3.11 or later.")'
	@echo "Installing into .venv; the first time takes a few minutes."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --require-hashes --no-deps -r requirements-dev.txt
	@$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@
