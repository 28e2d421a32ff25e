PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: setup run test bench clean

setup: .venv/.kpipe

.venv/.kpipe: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.kpipe
	$(INSTALL) --editable '.[$*]'
	touch $@

run: setup
	$(BIN)/kpipe run label-wikipedia
	$(BIN)/kpipe run train-tagger
	$(BIN)/kpipe sql "SELECT DISTINCT title, phrase, rank FROM document_keyphrases \
	  JOIN sentences USING (corpus, doc_id) \
	  WHERE corpus = 'sample' AND title IN ('Albedo', 'Apollo 11') AND rank <= 4 ORDER BY title, rank"
	echo "Offshore wind farms feed the power grid through undersea cables. Floating turbines let" \
	  "wind farms stand in deep water." | $(BIN)/kpipe extract --model sample

# mypy needs the four folders under one kpipe/, as the wheel has them.
test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed && cp -R kpipe build/typed && cp -R flows storage tasks build/typed/kpipe
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache kpipe
	$(BIN)/pytest

# make bench DATA=folder PARTS="extraction cleaning"; see docs/benchmarks.md.
bench: .venv/.bench run
	$(BIN)/python -m benchmarks $(PARTS) $(if $(DATA),--data $(DATA))

clean:
	rm -rf .venv build .mypy_cache .pytest_cache .ruff_cache *.egg-info
