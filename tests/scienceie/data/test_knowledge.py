import json

import numpy as np
import pytest

from kpipe.errors import InputError
from kpipe.extraction.spans import Spans
from kpipe.languages import ENGLISH
from kpipe.scienceie.data.analysis import Analysis
from kpipe.scienceie.data.spacy_pipeline import save_pipeline, saved_pipeline
from kpipe.scienceie.data.word_vectors import WordVectors


def test_glove_files(tmp_path):
    (tmp_path / "g.txt").write_text("copper 1 2\nwire 3 4\n")
    vectors = WordVectors.from_glove(tmp_path / "g.txt")
    found = vectors.of_forms(["Wire", "absent"]) / vectors.of_forms(["copper"])[0, 0]
    assert found == pytest.approx(np.array([[3, 4], [0, 0]]))
    (tmp_path / "g.txt").write_text("copper 1 2\nwire 3\n")
    with pytest.raises(InputError, match="line 2"):
        WordVectors.from_glove(tmp_path / "g.txt")


def test_the_lexicon_matches_by_the_porter_stems_whose_hashes_models_hold(data):
    stored = json.loads((data.knowledge.folder / "lexicon.json").read_text())
    assert stored["terms"] == ["037253176d2c", "77aff01c5b9a"]  # of "copper wire" and "univers"
    words, lexicon = Analysis(["copper wiring is universal"], data.knowledge).words, data.knowledge.lexicon
    spans = Spans(np.array([0, 0, 3]), np.array([1, 2, 4]))
    assert lexicon.has_terms(words, spans).tolist() == [False, True, True]
    assert lexicon.has_words(words).tolist() == [True, True, False, True]


def test_a_pipeline_that_was_saved_by_name_alone_is_loaded_by_name(tmp_path):
    (tmp_path / "spacy.json").write_text('{"pipeline": "en_core_web_lg"}')
    assert saved_pipeline(tmp_path) == "en_core_web_lg"


def test_a_lost_copy_of_a_pipeline_is_not_replaced_by_another(tmp_path):
    save_pipeline(str(ENGLISH.pipeline.fetch()), tmp_path)
    (tmp_path / "spacy").rename(tmp_path / "lost")
    with pytest.raises(FileNotFoundError):
        saved_pipeline(tmp_path)
