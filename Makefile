# Each target sets up its own virtual environment, from the versions in constraints.txt.
PYTHON ?= python3
RUN := .venv-run/bin
DEV := .venv/bin

.PHONY: run run-full test lint bench soak constraints

run: .venv-run/installed
	@$(RUN)/casino serve $(ARGS)

run-full: .venv-run/installed
	@$(RUN)/python -m benchmarks.full_stack $(ARGS)

test: lint
	$(DEV)/pytest -q -n 3 --dist loadfile
	$(DEV)/pytest -q -n 3 --dist loadfile --postgresql

lint: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports --no-cache

bench: .venv/installed
	$(DEV)/python -m benchmarks $(ARGS)

soak: .venv/installed
	$(DEV)/python -m benchmarks.soak $(ARGS)

constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/pip install --quiet --editable '.[test]'
	.venv-pins/bin/pip freeze --exclude-editable > constraints.txt
	rm -r .venv-pins

.venv-run/installed: pyproject.toml constraints.txt
	@echo "Installing into .venv-run, once."
	@$(PYTHON) -m venv .venv-run
	@$(RUN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(DEV)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[test]'
	@touch $@
