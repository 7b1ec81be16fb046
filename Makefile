PYTHON ?= python3
# A folder that holds sst/. Without one, the benchmark gets SST from the hub.
DATA ?= $(or $(SENTITREE_DATA),$(wildcard ../shared/data))
BIN := .venv/bin

.PHONY: install demo test lint docs bench bundle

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

# Always from nothing, since a page that is not read again does not have its links checked.
docs: install
	rm -rf site build/doctrees
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs --doctree-dir build/doctrees . site

# The bundled model, from DATA to new_bundle/: the teacher, its student, and the aspects on top of that.
RUN_ID = awk '{ print > "/dev/stderr" } $$1 == "run" { print $$2; found = 1 } END { exit !found }'
bundle: install
	set -e; \
	teacher=$$($(BIN)/sentitree fit --config bundled_teacher --data.path $(DATA) $(ARGS) | $(RUN_ID)); \
	model=$$($(BIN)/sentitree fit --config bundled --data.path $(DATA) --model.teacher+ $$teacher $(ARGS) | $(RUN_ID)); \
	$(BIN)/sentitree export $$model mlruns/$$model/rounded --quarter --no-mlflow; \
	aspects=$$($(BIN)/sentitree fit --config aspects --config bundled_aspects --model.start_from mlruns/$$model/rounded \
		--data.path "[$(DATA)/general/aspect_mams-train.tsv.gz, $(DATA)/general/opinions_dmaste-train.tsv.gz]" $(ARGS) | $(RUN_ID)); \
	$(BIN)/sentitree export mlruns/$$model/rounded new_bundle --aspect-model $$aspects --quarter --no-mlflow

# DyNet gets an environment of its own, so that it cannot change the package's.
.peers/.installed:
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet dynet38==2.2 numpy
	touch $@

bench: install .peers/.installed
	$(BIN)/python benchmarks/training.py $(if $(DATA),--data $(DATA)/sst) --peer-python .peers/bin/python $(ARGS)
