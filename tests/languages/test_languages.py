import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kpipe
from kpipe import languages
from kpipe.corpus.variants import term_keys
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.extraction.phrases import phrase_keys
from kpipe.languages import LANGUAGES, find_language
from kpipe.metrics.at_k import f1_of_all
from kpipe.text.words import Words
from tests.languages.texts import CASES, POLISH

pytestmark = pytest.mark.xdist_group("languages")  # so that one process loads the pipelines

_TRICKY = st.sampled_from(
    [*"l'’ é.-\n\xad1A・ー、㍿ｶﾞ\u3099\x00𠮷", "大学", "データ", "http://", "&amp;", "の"]
)


@pytest.fixture(scope="module")
def salience():
    return kpipe.load("salience")


def test_every_language_has_a_case():
    assert sorted([*CASES, "en"]) == LANGUAGES


@pytest.mark.parametrize("code", CASES)
def test_salience_tells_the_language_and_finds_its_terms_whole(salience, code):
    text, terms, _ = CASES[code]
    (found,) = salience.extract([text], top=6)
    assert found.language == code
    assert set(terms) <= {phrase.text for phrase in found}
    assert all(text[m.start : m.end] == phrase.text for phrase in found for m in phrase.mentions)


@pytest.mark.parametrize("name", ["noun-phrases", "rake", "textrank", "sgrank"])
def test_the_baselines_read_every_language(name):
    results = kpipe.load(name).extract([case.text for case in CASES.values()], top=None)
    assert [found.language for found in results] == list(CASES)
    for found, case in zip(results, CASES.values(), strict=True):
        assert any(term in phrase.text for phrase in found for term in case.terms)


@pytest.mark.parametrize("code", CASES)
def test_two_forms_of_a_term_share_a_key_that_other_terms_lack(code):
    one, other, *rest = phrase_keys([*CASES[code].variants, *CASES[code].terms], find_language(code))
    assert one == other
    assert len({one, *rest}) == 1 + len(rest)


@pytest.mark.parametrize(
    ("code", "one", "other", "are_alike"),
    [
        ("fr", "État", "Etat", True),
        ("fr", "cours", "cour", False),
        ("fr", "tâche", "tache", False),
        ("de", "Straße", "Strasse", True),
        ("de", "Fischer", "Fisch", False),
        ("de", "Lehrer", "Lehre", False),
        ("it", "casa", "caso", False),
        ("it", "tempo", "tempio", False),
        ("it", "secolo XVI", "secolo XVIII", False),
        ("it", "reti neurali", "rete neurale", True),
        ("it", "strumenti musicali", "strumento musicale", True),
        ("pt", "acção", "ação", True),
        ("pt", "pacto", "pato", False),
        ("zh", "神經網絡", "神经网络", True),
        ("ja", "コンピューター", "コンピュータ", True),
        ("ja", "カー", "カ", False),
    ],
)
def test_a_term_index_joins_spellings_and_no_more(code, one, other, are_alike):
    language = find_language(code)
    assert (len(set(term_keys(phrase_keys([one, other], language), language))) == 1) == are_alike


@pytest.mark.parametrize("code", ["fr", "de", "zh", "ja"])
@given(text=st.lists(_TRICKY | st.characters(exclude_categories=["Cs"]), max_size=30).map("".join))
def test_words_are_all_of_a_text_but_its_white_space_at_their_offsets(code, text):
    words = Words.split([text, text], find_language(code))
    assert [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)] == words.spellings
    assert "".join("".join(words.spellings).split()) == 2 * "".join(text.split())


def test_a_run_longer_than_the_segmenter_takes_is_split_whole():
    text = "機械学習" * 10_000
    assert "".join(Words.split([text], find_language("ja")).spellings) == text


def test_accents_that_are_stored_apart_from_their_letters_change_nothing():
    text = "L'énergie éolienne à Saint-Étienne a été très utile à la sécurité énergétique, déjà menacée."
    composed, apart = kpipe.load("noun-phrases", language="fr").extract([text, normalize("NFD", text)])
    assert [normalize("NFC", phrase.text) for phrase in apart] == [phrase.text for phrase in composed] != []


def test_traditional_chinese_is_cut_and_tagged_as_simplified_and_returned_as_written():
    model = kpipe.load("noun-phrases", language="zh")
    (found,) = model.extract(["半導體供應鏈正在改變，這個問題關係到國家經濟。"])
    assert {"半導體供應鏈", "國家經濟"} <= {phrase.text for phrase in found}


def test_a_listed_chinese_term_is_found_however_its_context_cuts_it():
    model = kpipe.load("salience", language="zh")
    (found,) = model.extract([CASES["zh"].text], vocabulary=["图像 识别", "机器翻译"])
    assert [phrase.text for phrase in found] == ["图像识别"]


@pytest.mark.parametrize(
    ("code", "said", "gold"),
    [("fr", "Réseaux électriques", "réseau-électrique"), ("zh", "GPU加速", "gpu 加速")],
)
def test_phrases_are_compared_with_gold_by_their_language(code, said, gold):
    assert f1_of_all([[said]], [[gold]], None, [find_language(code)]) == 1
    assert f1_of_all([[said]], [[gold]]) == 0


def test_languages_differ_in_fingerprint_and_stay_themselves_when_pickled():
    found = list(map(find_language, LANGUAGES))
    assert len(set(map(analysis_fingerprint, found))) == len(found)
    assert all(pickle.loads(pickle.dumps(language)) is language for language in found)


def test_one_more_file_is_one_more_language(tmp_path):
    """In a copy of the package, Dutch stands in for Polish."""
    package = Path(languages.__file__).parent
    shutil.copytree(package.parent, tmp_path / "kpipe", ignore=shutil.ignore_patterns("__pycache__"))
    dutch = (package / "nl.py").read_text("utf-8")
    (tmp_path / "kpipe/languages/pl.py").write_text(dutch.replace('code="nl"', 'code="pl"'), "utf-8")
    code = (
        "import sys; from kpipe.extraction.registry import load_model\n"
        "(found,) = load_model('rake').extract(sys.argv[1:]); print(found.language, len(found))"
    )
    done = subprocess.run([sys.executable, "-c", code, POLISH], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["pl", "2"], done.stderr
