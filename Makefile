PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --quiet --disable-pip-version-check --constraint constraints.txt

# The pip that comes with Python 3.11 takes over twice the work. Any pip would compile on one core, and
# the packages' own tests too. A few files do not compile, since they are for a newer Python.
define install
	$(PYTHON) -m venv .venv
	$(PIP) pip
	$(PIP) --no-compile --editable '$(1)'
	$(BIN)/python -W ignore -m compileall -qq -j 0 -x /tests/ .venv/lib || true
	touch .venv/.kpipe $@
endef

.PHONY: setup run test lint pytest bench clean

setup: .venv/.kpipe

.venv/.kpipe: pyproject.toml constraints.txt
	$(call install,.)

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml constraints.txt
	$(call install,.[$*])

run: setup
	$(BIN)/kpipe run label-wikipedia
	$(BIN)/kpipe run train-tagger
	$(BIN)/kpipe sql "SELECT DISTINCT title, phrase, rank FROM document_keyphrases \
	  JOIN sentences USING (corpus, doc_id) \
	  WHERE corpus = 'sample' AND title IN ('Albedo', 'Apollo 11') AND rank <= 4 ORDER BY title, rank"
	echo "Offshore wind farms feed the power grid through undersea cables. Floating turbines let" \
	  "wind farms stand in deep water." | $(BIN)/kpipe extract --model sample

test: lint pytest

# mypy needs the four folders under one kpipe/, as the wheel has them.
lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed && cp -R kpipe build/typed && cp -R flows storage tasks build/typed/kpipe
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache kpipe

# Each process has a Prefect server and an encoder of its own, so more than two gain little.
pytest: .venv/.dev
	$(BIN)/pytest --numprocesses=2 --durations=15

# make bench DATA=folder PARTS="extraction cleaning"; see docs/benchmarks.md.
bench: .venv/.bench run
	$(BIN)/python -m benchmarks $(PARTS) $(if $(DATA),--data $(DATA))

clean:
	rm -rf .venv build .mypy_cache .pytest_cache .ruff_cache *.egg-info
