PYTHON ?= python3
# A folder that holds sst/. Without one, the benchmark gets SST from the hub.
DATA ?= $(or $(SENTITREE_DATA),$(wildcard ../shared/data))
BIN := .venv/bin

.PHONY: install demo test lint bench

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev,encoders]'
	touch $@

demo: install
	$(BIN)/sentitree fit --config demo

test: install
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DyNet gets an environment of its own, so that it cannot change the package's.
.peers/.installed:
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet dynet38==2.2 numpy
	touch $@

bench: install .peers/.installed
	$(BIN)/python benchmarks/training.py $(if $(DATA),--data $(DATA)/sst) --peer-python .peers/bin/python $(ARGS)
