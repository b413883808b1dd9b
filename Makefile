# Needs only Python 3.11 or later. Everything else goes into .venv and the user's cache.

is_recent = $(shell $(1) -c 'import sys; sys.version_info < (3, 11) or print("$(1)")' 2>/dev/null)
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11 python,$(call is_recent,$(name))))
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt

# The editable install links files one by one, so it is redone when their list changes.
FILES := $(firstword $(shell find core streams -type f -not -path '*/__pycache__/*' | sort | cksum))
INSTALLED := $(VENV)/installed-$(FILES)

.PHONY: help install demo test lint kafka bench sample dashboard constraints clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED)-all ## Install latticetag into .venv, with every optional feature

demo: install ## Tag a sample broadcast live in the terminal
	@$(BIN)/latticetag demo

test: lint ## Run ruff, mypy and every test; TESTS=PATH picks some
	$(BIN)/pytest $(TESTS)

lint: $(INSTALLED)-dev ## Run ruff and mypy
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

kafka: $(INSTALLED)-dev ## Run a throwaway broker on 127.0.0.1:9092
	@$(BIN)/python -m tools.broker

bench: $(INSTALLED)-bench ## Measure speed against peers, given CORPORA=FOLDER
	$(BIN)/python -m benchmarks.speed $(CORPORA)

sample: $(INSTALLED)-dev ## Speak and decode the demo's broadcast again; needs flite
	$(BIN)/python -m tools.sample

dashboard: $(INSTALLED)-dev ## Write the Grafana dashboard's JSON again
	$(BIN)/python -m tools.dashboard

constraints: $(BIN)/python ## Pin the newest versions of all dependencies
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --upgrade --all-extras --universal \
		--python-version 3.11 --no-annotate --custom-compile-command 'make constraints' \
		--output-file constraints.txt

clean: ## Remove .venv and build products
	rm -rf $(VENV) build dist *.egg-info .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	$(or $(PYTHON),$(error Python 3.11 or later is needed: name it with PYTHON=PATH)) -m venv $(VENV)

$(INSTALLED)-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV), which takes about a minute the first time" >&2
	@$(INSTALL) --config-settings editable_mode=strict --editable '.[all,$*]'
	@# Quicker than pip's own: on all cores, and without the libraries' tests.
	@$(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib build || true
	@find $(VENV) -maxdepth 1 -name 'installed-*' -not -name 'installed-$(FILES)-*' -delete
	@touch $@ $(INSTALLED)-all
