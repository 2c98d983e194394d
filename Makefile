PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint drills

demo: .venv/product
	$(BIN)/wattcast demo

test: .venv/tools
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

drills: .venv/tools
	$(BIN)/pytest -m drill

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Wattcast in .venv; the first time takes a few minutes."
	$(PIP) --editable .
	touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Wattcast and its test tools in .venv; the first time takes a few minutes."
	$(PIP) --editable ".[dev,chronos,dask,postgres]"
	touch $@ .venv/product
