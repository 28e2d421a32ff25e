import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kpipe
from kpipe.extraction import routing
from kpipe.extraction.routing import languages_of
from kpipe.extraction.selection import Selection
from kpipe.languages import ENGLISH as ENGLISH_RULES
from kpipe.languages import find_language
from kpipe.languages.pipelines import fixed_language, pipeline_for
from tests.languages.texts import CASES, ENGLISH, POLISH

FRENCH, GERMAN = CASES["fr"].text, CASES["de"].text


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([FRENCH, "Paris", "", FRENCH, ENGLISH], ["fr", "fr", "fr", "fr", "en"]),
        (["Hotel California"], ["en"]),
        (["Le vent du nord", "Une nuit en mer", "Les jours de pluie"], ["fr"] * 3),
        (["Los parques eólicos marinos alimentan la red eléctrica."], ["es"]),
        (["Alberta is a sunny province."], ["en"]),
        (["猫在桌子上睡觉。"], ["zh"]),
        (["這是一篇關於風力發電與電網穩定的論文，我們討論了幾種方法。"], ["zh"]),
        ([f"{ENGLISH} {' '.join([FRENCH] * 40)}"], ["fr"]),
        ([f"{POLISH}\x00\x85\uffff"], ["pl"]),
    ],
)
def test_a_clear_text_has_its_own_language_and_a_short_one_that_of_the_rest(texts, expected):
    assert languages_of(texts, "en") == expected


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=60), max_size=4))
def test_any_text_gets_a_language(texts):
    codes = languages_of(texts, "en")
    assert len(codes) == len(texts)
    assert all(code.isalpha() for code in codes)


def test_a_mixed_stream_gives_each_text_what_its_language_alone_would(monkeypatch):
    monkeypatch.setattr(routing, "_BLOCK_CHARACTERS", 500)
    texts = {"en": ENGLISH, "fr": FRENCH, "de": GERMAN}
    codes = random.Random(0).choices(list(texts), k=60)
    alone = {code: kpipe.load("rake", language=code).extract([text])[0] for code, text in texts.items()}
    results = kpipe.load("rake").extract(texts[code] for code in codes)
    assert results == [alone[code] for code in codes]
    assert [found.language for found in results] == codes


def test_a_stream_is_not_read_far_ahead_for_a_language_that_stops():
    texts = iter([FRENCH] * 2000 + [ENGLISH] * 50_000)
    stream = kpipe.load("rake").stream(texts, Selection())
    assert [next(stream).language for _ in range(2001)][-2:] == ["fr", "en"]
    assert len(list(texts)) > 40_000


def test_a_text_in_an_unknown_language_gets_no_phrases_and_is_reported(caplog):
    english, polish, _ = kpipe.load("rake").extract([ENGLISH, POLISH, POLISH])
    assert english
    assert (polish, polish.language, polish.text) == ([], "pl", POLISH)
    assert [record.getMessage().count("2 in Polish") for record in caplog.records] == [1]


def test_a_named_language_is_not_questioned():
    (found,) = kpipe.load("rake", language="FR-ca").extract([POLISH])
    assert found
    assert found.language == "fr"


def test_the_command_takes_a_language_and_lists_them_for_a_wrong_one(cli):
    as_french = cli("extract", "-m", "rake", "-l", "fr", "-f", "jsonl", stdin="le vent du nord")
    assert [phrase["text"] for phrase in json.loads(as_french.out)["keyphrases"]] == ["vent", "nord"]
    wrong = cli("extract", "-m", "rake", "-l", "french", stdin=FRENCH)
    assert wrong.status == 1
    assert "auto, de, en, es, fr" in wrong.err


def test_a_pipeline_of_the_users_serves_its_own_language_or_else_all_texts(monkeypatch, tmp_path):
    assert pipeline_for(find_language("fr"), "fr_core_news_lg") == "fr_core_news_lg"
    assert pipeline_for(ENGLISH_RULES, "fr_core_news_lg") is None
    (tmp_path / "meta.json").write_text('{"lang": "pl"}')
    monkeypatch.setenv("KPIPE_SPACY", str(tmp_path))
    assert fixed_language("auto") is ENGLISH_RULES
    assert pipeline_for(ENGLISH_RULES, str(tmp_path)) == str(tmp_path)
