# Each target installs what it needs into .venv. Only Python 3.11 to 3.14 and make must be there.
PYTHON ?= python3
ENCODER ?= sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
BIN := .venv/bin
PINS := tools/constraints.txt
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	$$($(BIN)/python tools/preflight.py)

.PHONY: help demo languages test lint broker references lock

help:  ## List these targets
	@awk -F':.*## ' '/^[a-z]+:.*## / {printf "make %-12s%s\n", $$1, $$2}' Makefile

demo: .venv/.runtime  ## Watch topics form, with no broker (ARGS=FILE plays your own)
	$(BIN)/tdtstream demo $(ARGS)

languages: .venv/.encoder  ## The demo, with stories joined across languages (downloads 480 MB)
	TDTSTREAM_ENCODER__MODEL=$(ENCODER) $(BIN)/tdtstream demo --fast $(ARGS)

test: .venv/.dev  ## Run every test (ARGS go to pytest)
	$(BIN)/pytest -ra --numprocesses=2 --dist=loadgroup $(ARGS)

lint: .venv/.dev  ## Check style, types and import layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

broker:  ## Run Kafka on 127.0.0.1:9092 with fresh data (needs Java 17+ and Maven)
	$(PYTHON) -m tools.broker $(ARGS)

references: .venv/.dev  ## Write the reference pages in docs/ from the code
	$(BIN)/python -m tools.references

lock:  ## Pin the newest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear .cache/lock
	.cache/lock/bin/python -m pip install --quiet --editable '.[dev]'
	.cache/lock/bin/python -m pip freeze --exclude-editable > $(PINS)

.venv/.made:
	@$(PYTHON) tools/preflight.py > /dev/null
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.runtime: pyproject.toml $(PINS) | .venv/.made
	@echo "Installing tdtstream into .venv. This takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

.venv/.encoder: pyproject.toml $(PINS) | .venv/.made
	@echo "Installing tdtstream and its encoder into .venv. This takes a minute or two."
	$(INSTALL) --editable '.[encoder]'
	@touch $@ .venv/.runtime

.venv/.dev: pyproject.toml $(PINS) | .venv/.made
	@echo "Installing tdtstream and its test tools into .venv. This takes a minute or two."
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.runtime .venv/.encoder
