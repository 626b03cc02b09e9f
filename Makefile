PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install refresh test test-wheel lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("evalrefresh needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[local,dev]'
	touch $@

refresh: install
	@echo "This makes the clone a workspace and commits each release to it locally. It pushes only to a git remote named in params.yaml."
	@test -d evalsets/ledger || $(BIN)/evalrefresh init .
	$(BIN)/evalrefresh refresh
	@echo "To have those commands in your shell: . $(BIN)/activate"

# Each of the two workers has one core, and the tests start the command many times.
test: install
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

test-wheel:
	PYTHON=$(PYTHON) tests/installed/run

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
