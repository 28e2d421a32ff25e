from dataclasses import replace

import pytest

from kpipe.extraction import candidates, fingerprint
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.labelling.spec import LabellerSpec
from kpipe.languages import ENGLISH
from kpipe.tasks.stages import keyed_fields


def test_it_is_the_same_for_the_same_analysis_and_is_in_the_labellers_key(encoder):
    assert analysis_fingerprint(replace(ENGLISH)) == analysis_fingerprint(ENGLISH)
    assert analysis_fingerprint(ENGLISH) in keyed_fields(LabellerSpec.resolve("cosine", encoder)).values()


def test_it_follows_the_languages_data():
    changed = replace(ENGLISH, stop_words=ENGLISH.stop_words | {"whilst"})
    assert analysis_fingerprint(changed) != analysis_fingerprint(ENGLISH)


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [(fingerprint, "version", lambda _: "99"), (candidates, "_MAX_PART_WORDS", 2)],
    ids=["library", "code"],
)
def test_it_follows_libraries_and_code(monkeypatch, module, name, value):
    before = analysis_fingerprint(ENGLISH)
    monkeypatch.setattr(module, name, value)
    assert analysis_fingerprint(replace(ENGLISH)) != before
