import pytest

import kpipe
from kpipe.scienceie.teaching import Labels, label_texts
from tests import samples


def test_a_teacher_accepts_what_it_would_extract_and_grades_more(full_store):
    teacher, texts = kpipe.load("plain"), [samples.prose(seed, 4) for seed in range(3)]
    for labels, found in zip(label_texts(teacher, texts), teacher.extract(texts, top=None), strict=True):
        assert {span[:3] for span in labels.accepted} == {
            each for phrase in found for each in phrase.mentions
        }
        assert len(labels.graded) > len(labels.accepted) > 0
        for start, end, _, score in labels.accepted:
            over_types = sum(span.weight for span in labels.graded if span[:2] == (start, end))
            assert over_types == pytest.approx(score, abs=0.05)


def test_a_text_with_no_word_gets_no_labels(full_store):
    assert list(label_texts(kpipe.load("paper"), ["* * *"])) == [Labels((), ())]


def test_a_round_shows_what_its_teacher_accepted(full_store, sql):
    (counted,) = sql("SELECT value FROM metrics WHERE model = 'fast' AND metric = 'accepted'")
    rows = sql(
        "SELECT count(*) FROM accepted_phrases "
        "WHERE model = 'fast' AND text[start_char + 1 : end_char] = phrase"
    )
    assert rows == [counted]
    assert counted[0] > 0
