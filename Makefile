# Each target sets up its own virtual environment, from the versions in constraints.txt.
# test-lowest takes the lower bounds in pyproject.toml instead.
PYTHON ?= python3
RUN := .venv-run/bin
DEV := .venv/bin
LOWEST := .venv-lowest/bin
BY_FILE := -q --dist loadfile --no-loadscope-reorder --unpainted

.PHONY: run run-full quick test test-sqlite test-postgresql test-browsers test-lowest lint translations bench soak constraints

run: .venv-run/installed
	@$(RUN)/casino serve $(ARGS)

run-full: .venv-run/installed
	@$(RUN)/python -m benchmarks.full_stack $(ARGS)

quick: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/pytest -q -n 2 --dist loadfile --quick $(ARGS)

# The passes run side by side, so that no core idles while one of them ends. There are more workers
# than cores because many tests wait for a site. They share results: see tests/support/once.py.
test: .venv/installed
	@shared=$$(mktemp -d) && trap 'rm -r "$$shared"' EXIT && \
	TEST_RUN_FOLDER=$$shared $(MAKE) --no-print-directory --jobs=3 lint test-sqlite test-postgresql

test-sqlite: .venv/installed
	$(DEV)/pytest $(BY_FILE) -n 3

# Its report is held back until it is whole, or it would be mixed up with the other pass's.
test-postgresql: .venv/installed
	@report=$$($(DEV)/pytest -q --unpainted --postgresql 2>&1); status=$$?; \
	printf '\nOn PostgreSQL:\n%s\n' "$$report"; exit $$status

test-browsers: .venv/installed
	$(DEV)/pytest -q tests/browsers/main_flows.py $(ARGS)

test-lowest: .venv-lowest/installed
	$(LOWEST)/pytest $(BY_FILE) -n 4 $(ARGS)
	$(LOWEST)/pytest $(BY_FILE) -n 4 --postgresql $(ARGS)

lint: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports --no-cache

translations: .venv/installed
	$(DEV)/casino makemessages --all
	cd casino && ../$(DEV)/casino compilemessages

bench: .venv/installed
	$(DEV)/python -m benchmarks $(ARGS)

soak: .venv/installed
	$(DEV)/python -m tests.support.soak $(ARGS)

# Intel Macs are spared the pin on cryptography, since pyproject.toml holds them to an older one.
constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/pip install --quiet --editable '.[test]'
	.venv-pins/bin/pip freeze --exclude-editable | \
	sed '/^cryptography==/s/$$/; sys_platform != "darwin" or platform_machine != "x86_64"/' > constraints.txt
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

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	sed -nE 's/^ +"([A-Za-z0-9_.-]+)[^>"]*>=([0-9.]+).*/\1==\2/p' pyproject.toml > .venv-lowest/pins.txt
	$(LOWEST)/pip install --quiet --disable-pip-version-check --constraint .venv-lowest/pins.txt --editable '.[test]'
	@touch $@
