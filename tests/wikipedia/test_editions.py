import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpipe import clean_wikitext
from kpipe.wikipedia.wiki import WIKIS, find_wiki

SENTENCES_OF_FIXTURES = {
    "de": [
        "Die Mühle (erbaut 1450) steht seit dem 15. Jahrhundert auf 41 m ü. NHN am See.",
        "Sie mahlte 18.250 Säcke für den 1. FC Möwe.",
        "Ihr Name kommt von lateinisch mola ‚Mühlstein‘.",
    ],
    "es": ["El molino es del siglo II a. C. y mide 41,5 m.", "Lo compró D. Luis el 3 de febrero de 1901."],
    "fr": [
        "Le moulin de l'Isle date du Ier siècle av. J.-C. et mesure 1 200,5 m2.",
        "M. Dupont le dit « très vieux » le 1er février 1901 ; il est le 2e des XIXe et XXe siècles.",
    ],
    "it": [
        "Anna Mola (Pisa, 1901 – 1980) è stata un'architetta e pittrice italiana.",
        "Disegnò l'Isola a S. Marco, alta 41,5 m.",
    ],
    "ja": ["鴎風車（1450年 -）は鴎岩にある。", "風よ吹け！の舞台で、高さは1,200mである。"],
    "nl": ["De molen uit de 15e eeuw maalde 18.250 zakken voor o.a. Leiden."],
    "pt": ["O moinho é do século II a.C. e moeu 18 250 sacos.", "Foi de D. Luís até 3 de fevereiro de 1901."],
    "zh": ["海鸥磨坊位于海鸥岩，高41 m。", "它由A. B. Okoye用石头建成。"],
}


@pytest.mark.parametrize("language", sorted(WIKIS.keys() - {"en"}))
def test_each_wiki_has_its_own_templates_namespaces_and_end_headings(language):
    assert clean_wikitext(find_wiki(language).fixture, language) == SENTENCES_OF_FIXTURES[language]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Er wurde am 3. Mai 25.", "Danach lebte er bei Franklin D. Otter."]),
        ("it", ["Giocò nell'A.C. Mulino per un anno.", "Poi smise di giocare."]),
        ("ja", ["風車は「止まれ。回れ」と呼ばれた。", "1901年に建て直された。"]),
        ("zh", ["他说：“磨坊还在转。”", "1901年它被重建。"]),
    ],
)
def test_sentences_end_where_the_language_ends_them(language, sentences):
    between = " " if find_wiki(language).has_spaces else ""
    assert clean_wikitext(between.join(sentences), language) == sentences


@pytest.mark.parametrize(
    ("markup", "rendered"),
    [
        ("{{sp|XII|e|au|XV|e}} et {{XXe|s}}", "XIIe au XVe siècle et XXe siècle"),
        ("{{unité|2|à=3000|km}} et {{nombre|12|ans}}", "2 à 3 000 km et 12 ans"),
        ("{{date|1994-11-17}} et {{date-||mars|1921}}", "17 novembre 1994 et mars 1921"),
        ("{{heure|21|30}} et {{heure|9}}", "21 h 30 et 9 h"),
        ("{{Louis XIV}} et {{souverain2|Henri IV (roi de France)}}", "Louis XIV et Henri IV"),
        ("{{refnec|un {{lien|trad=Mill|fr=moulin}}|date=mai 2020}}", "un moulin"),
    ],
)
def test_french_templates(markup, rendered):
    assert clean_wikitext(f"On y lit {markup} encore.", "fr") == [f"On y lit {rendered} encore."]


@pytest.mark.parametrize("rest", ["を意味する言葉である。", "風車の一覧", "短い。", "風車は{{謎|1}}にある。"])
def test_what_is_no_whole_japanese_sentence_is_dropped(rest):
    assert clean_wikitext(f"風車は今も回る。\n\n{rest}", "ja") == ["風車は今も回る。"]


@pytest.mark.parametrize("language", WIKIS)
@settings(max_examples=25)
@given(
    values=st.lists(st.sampled_from(["", "1", "-2.5", "XIX", "km", "e", "to", "à=3", "disp=or"]), max_size=5)
)
def test_no_arguments_crash_a_template(language, values):
    rules = find_wiki(language).templates.rules
    one_name_of_each = {rule: name for name, rule in rules.items() if callable(rule)}
    names = list(one_name_of_each.values())[:60]
    wikitext = "\n\n".join("Aa {{" + "|".join([name, *values]) + "}} bb cc。" for name in names)
    assert all(sentence.isprintable() for sentence in clean_wikitext(wikitext, language))
