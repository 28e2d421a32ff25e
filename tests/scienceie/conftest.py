import json

import pytest

from kpipe.scienceie.data.brat import Passage, Span
from kpipe.scienceie.data.corpus import Corpus
from kpipe.scienceie.data.lexicon import write_lexicon
from kpipe.scienceie.data.spacy_pipeline import save_pipeline
from kpipe.scienceie.data.training_data import TrainingData
from kpipe.scienceie.data.word_vectors import WordVectors


@pytest.fixture
def data(tmp_path):
    """Training data made with no flow: one sentence with nested spans, and a little knowledge."""
    text = "In 1950 we treated copper wire by laser cutting for crack detection."
    passage = Passage("p", text, (Span(19, 30, "Material"), Span(19, 47, "Process")))
    folder = tmp_path / "data"
    knowledge = folder / "knowledge"
    knowledge.mkdir(parents=True)
    Corpus.of({"train": [passage] * 8, "dev": [passage], "test": []}).save(folder)
    (knowledge / "word-counts.json").write_text(json.dumps({"pages": 9, "words": {"in": [50, 9]}}))
    (tmp_path / "glove.txt").write_text("copper 1 2\nwire 3 4\n")
    WordVectors.from_glove(tmp_path / "glove.txt").save(knowledge)
    (tmp_path / "terms.txt").write_text("Copper wires\nuniversity\n")
    write_lexicon(tmp_path / "terms.txt", knowledge)
    save_pipeline(None, knowledge)
    return TrainingData(folder)
