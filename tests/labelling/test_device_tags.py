import spacy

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


def test_a_pipeline_of_another_design_is_left_to_spacy():
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("tagger").add_label("NN")
    assert not can_tag_on_device(nlp)
