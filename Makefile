PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
comma := ,
INSTALLED := .venv/.installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: setup book test test-slow lint pins

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@

book: setup
	$(BIN)/stationbook build

test: setup
	$(BIN)/pytest -q -n 2 -m "not slow"

# These open the built book in Chromium, and run every chapter on several stations.
test-slow: book
	$(BIN)/pytest -q -m slow --durations 10

pins: setup
	UV=$(BIN)/uv bash .ci/pins

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
