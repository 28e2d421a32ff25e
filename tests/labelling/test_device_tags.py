import numpy as np
import pytest
import spacy
from spacy.training import Example
from spacy.vectors import Vectors

from kpipe.labelling import device_tags, first_layer
from kpipe.labelling.device_tags import DeviceTagger, can_tag_on_device, embed_words
from kpipe.languages import ENGLISH
from kpipe.text.tags import analyse, load_pipeline
from kpipe.text.words import Words
from tests import samples


def test_the_tags_are_those_of_spacy():
    nlp = load_pipeline(ENGLISH.pipeline, False)
    over_a_window = " ".join(samples.prose(seed) for seed in range(12))
    words = Words.split([ENGLISH.hard_cases, "", "Flies", over_a_window, "Time flies like an arrow."])
    embedded = embed_words(words, nlp)
    assert can_tag_on_device(nlp)
    assert len(embedded.cuts) > 5
    assert DeviceTagger(nlp, "cpu")(embedded).tolist() == analyse(words).tags.tolist()


def test_spellings_are_remembered_within_a_bound(monkeypatch):
    monkeypatch.setattr(first_layer, "_MAX_SPELLINGS", 5)
    nlp = load_pipeline(ENGLISH.pipeline, False)
    n_lexemes, texts = len(nlp.vocab), ["Qwop zorks blim.", "Blim zorks vorp tzee krah!", "Qwop zorks blim."]
    first, _, again = (embed_words(Words.split([text]), nlp).vectors for text in texts)
    np.testing.assert_allclose(first, again, atol=1e-5)
    assert (len(device_tags._first_layer(nlp)._vectors), len(nlp.vocab)) == (4, n_lexemes)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_morphologizer_with_word_vectors_gives_the_tags_of_spacy(tmp_path):
    nlp, rng = spacy.blank("xx"), np.random.default_rng(0)
    nlp.vocab.vectors = Vectors(data=rng.normal(size=(2, 4)).astype(np.float32), keys=["the", "l'"])
    embed = {"attrs": ["NORM", "SHAPE"], "rows": [50, 50], "include_static_vectors": True}
    encode = {"depth": 2, "window_size": 1, "maxout_pieces": 3}
    tok2vec = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {"@architectures": "spacy.MultiHashEmbed.v2", "width": 8, **embed},
        "encode": {"@architectures": "spacy.MaxoutWindowEncoder.v2", "width": 8, **encode},
    }
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 8}
    nlp.add_pipe("tok2vec", config={"model": tok2vec})
    morphologizer = nlp.add_pipe(
        "morphologizer", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}}
    )
    gold = {"pos": ["NOUN", "VERB", "VERB"], "morphs": ["Number=Sing", "VerbForm=Part", "VerbForm=Fin"]}
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("a b c"), gold)])
    morphologizer.model.get_ref("softmax").set_param("W", rng.normal(size=(3, 8)).astype(np.float32))
    nlp.to_disk(tmp_path)
    words, nlp = Words.split([samples.prose(0), "l’ eau"]), load_pipeline(str(tmp_path), False)
    tags = DeviceTagger(nlp, "cpu")(embed_words(words, nlp)).tolist()
    assert can_tag_on_device(nlp)
    assert tags == analyse(words, str(tmp_path)).tags.tolist()
    assert set(tags) == {"NN", "VBN", "VB"}


def test_a_pipeline_of_another_design_is_left_to_spacy():
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("tagger").add_label("NN")
    assert not can_tag_on_device(nlp)
