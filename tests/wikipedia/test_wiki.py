import re
from dataclasses import replace

import pytest

from kpipe import InputError, clean_wikitext
from kpipe.corpus.drops import Drops
from kpipe.wikipedia import cleaning, fingerprint, notation, wiki
from kpipe.wikipedia.dump import Dump
from kpipe.wikipedia.editions import english, english_quantities, english_units
from kpipe.wikipedia.fingerprint import cleaner_fingerprint
from kpipe.wikipedia.templates import Templates
from tests.samples import dump, page


@pytest.fixture(autouse=True)
def _forget_wikis():
    yield
    wiki.find_wiki.cache_clear()


def install(monkeypatch, language, value):
    monkeypatch.setattr(english, f"WIKI_{language}", value, raising=False)
    monkeypatch.setitem(wiki.WIKIS, language, f"{english.__name__}:WIKI_{language}")
    wiki.find_wiki.cache_clear()


def test_another_language_is_one_value_and_one_line(monkeypatch, tmp_path):
    with pytest.raises(InputError, match="Unknown Wikipedia language 'wa'"):
        clean_wikitext("Le moulin tourne.", language="wa")
    added = replace(
        english.ENGLISH,
        language_codes=("wa",),
        redirect_words=("#RENVOI",),
        template_namespace="Modèle",
        hidden_namespaces=("Fichier", "Catégorie"),
        end_headings="voir aussi",
        abbreviations=("Fbg",),
        pronunciation_word="prononcé",
        templates=Templates({"unité": "{1} {2}"}, silent_endings=(), data=None),
    )
    install(monkeypatch, "wa", added)
    wikitext = (
        "Le moulin (prononcé) du Fbg. Nord mesure {{modèle:Unité|41|m}} de haut.[[Catégorie:Moulin]]\n"
        "== Voir aussi ==\nUn autre moulin tourne."
    )
    assert clean_wikitext(wikitext, language="wa") == ["Le moulin du Fbg. Nord mesure 41 m de haut."]

    xml = dump([page(1, "#renvoi [[Moulin]]"), page(2, wikitext)], language="wa")
    (tmp_path / "d.xml").write_bytes(re.sub(b"<siteinfo>.*</siteinfo>", b"", xml))
    pages = Dump(tmp_path / "d.xml", Drops())
    assert ([each.page_id for each in pages], pages.base_url) == ([2], None)


CHANGES = {
    "a library": lambda patch: patch.setattr(fingerprint, "version", lambda name: "0"),
    "a limit": lambda patch: patch.setattr(cleaning, "MAX_SENTENCE_CHARACTERS", 999),
    "a pattern": lambda patch: patch.setattr(notation, "_NUMBER_AT_END", re.compile("never")),
    "a unit": lambda patch: patch.setitem(english_units._TABLE, "charge", "Ah|Ah|ampere-hour||1|"),
    "a fixed rule": lambda patch: patch.setitem(english.ENGLISH.templates.rules, "pi", "pi"),
    "a function": lambda patch: patch.setitem(
        english.ENGLISH.templates.rules, "inr", english_quantities.money("Rs")
    ),
    "a word": lambda patch: install(patch, "en", replace(english.ENGLISH, redirect_words=("#MOVED",))),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_fingerprint_follows_the_cleaner(monkeypatch, change):
    before = cleaner_fingerprint()
    assert cleaner_fingerprint() == before
    CHANGES[change](monkeypatch)
    assert cleaner_fingerprint() != before


def test_a_changed_cleaner_does_not_reuse_stored_sentences(run, encoder, sql, tmp_path, monkeypatch):
    (path := tmp_path / "d.xml").write_bytes(dump([page(1, "The mill ground 10<sup>6</sup> sacks.")]))
    run("label-wikipedia", source=path, encoder=encoder)
    assert sql("SELECT text FROM sentences") == [("The mill ground 10^6 sacks.",)]
    CHANGES["a pattern"](monkeypatch)
    run("label-wikipedia", source=path, encoder=encoder)
    assert sql("SELECT text FROM sentences") == [("The mill ground 106 sacks.",)]
