import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe import clean_wikitext
from kpipe.corpus.drops import Drop, Drops
from kpipe.wikipedia.cleaning import clean_page

AFTER = "The mill still grinds corn."


@pytest.mark.parametrize(
    ("markup", "rendered"),
    [
        ("{{convert|41|m|ft}}", "41 metres"),
        ("{{convert|1|mi|km|0}}", "1 mile"),
        ("{{convert|2500|km2|sqmi|sp=us}}", "2,500 square kilometers"),
        ("{{convert|12|ft|m|adj=on}}", "12-foot"),
        ("{{convert|5|ft|9|in|cm}}", "5 feet 9 inches"),
        ("{{convert|-4|C|F}}", "−4 °C"),
        ("{{cvt|2|to|3|t}}", "2 to 3 t"),
        ("{{formatnum:7400120}}", "7,400,120"),
        ("May{{snd}}3 July", "May – 3 July"),
        ("{{lang|de|''Mühle''}}", "Mühle"),
        ("{{transl|ar|DIN|tahuna}}", "tahuna"),
        ("{{nihongo|'''Lake Biwa'''|琵琶湖|Biwa-ko}}", "Lake Biwa"),
        ("{{as of|2019|3|lc=y}}", "as of March 2019"),
        ("{{birth date|1901|2|3|df=y}}", "3 February 1901"),
        ("{{circa|1450}}", "c. 1450"),
        ("{{frac|2|1|4}}", "2 1⁄4"),
        ("{{HMS|Otter|1782|6}}", "HMS Otter"),
        ("{{US$|1500}}", "US$1,500"),
        ("{{nowrap|[[Wind mill|a {{small|small}} mill]]}}", "a small mill"),
        ("[[stream|streams]] and [[pond]]s", "streams and ponds"),
        ("[https://wiki.example/x the register]", "the register"),
        ("H<sub>2</sub>O at 9&nbsp;°C &amp; 10<sup>6</sup>", "H2O at 9 °C & 10^6"),
        ("rye<ref name=b>{{cite web|title=x}}</ref><ref name=b/>{{sfn|Ng|2001}}<!-- check -->", "rye"),
        ("Ghent ({{IPAc-en|g|ɛ|n|t}}; {{IPA|nl|ɣɛnt}})", "Ghent"),
        ("Ann ({{IPA|an}}; born 1950)", "Ann (born 1950)"),
        ("Gull Rock ({{coord|50|12|N|4|50|W}})", "Gull Rock"),
        ("Gull Rock (50°12'N 4°50'W)", "Gull Rock"),
        ("{{convert|16|km|mi|order=flip}}", "9.9 miles (16 km)"),
        ("{{convert|840|m|ft|0|abbr=on|disp=or}}", "840 m or 2,756 ft"),
        ("{{convert|100|m|disp=out}}", "330 ft"),
        ("{{convert|110|F|C|order=flip}}", "43 °C (110 °F)"),
        ("{{convert|21|mi|spell=in}}", "twenty-one miles"),
        ("{{convert|2|mi|15|chain|km}}", "2 miles 15 chains"),
        ("{{convert|2+1/2|in|mm}}", "2 1⁄2 inches"),
        ("{{convert|90|/sqmi|abbr=on}}", "90/sq mi"),
        ("{{convert|1.2|Moilbbl/d}}", "1.2 million barrels per day"),
        ("{{convert|30|meters}}", "30 metres"),
        ("{{val|7|p=~|s=%}}", "~7%"),
        ("3{{frac|1|2}} or 3<sup>1</sup>/<sub>2</sub>", "3 1⁄2 or 3 1⁄2"),
        ("3<sup>''k''</sup>, x{{sup|2}} and 2<sup>n+1</sup>", "3^k, x^2 and 2^(n+1)"),
        ("5 m<sup>2</sup>, Ca<sup>2+</sup> and its 4<sup>th</sup>", "5 m2, Ca2+ and its 4th"),
        ("CO<sub>3</sub><sup>2−</sup> and {{chem|PO|4|3-}}", "CO3^2− and PO4^3-"),
        ("101<sub>2</sub> sacks<sup>[4]</sup>", "101_2 sacks"),
        (r"<math>k</math> or <math>\lambda</math>", "k or λ"),
        ("a depth < 2 m or <1 m", "a depth < 2 m or <1 m"),
        ("Ann Ng {{postnom|OBE|FRS}}", "Ann Ng OBE FRS"),
        ("'''Gull''' {{IPAc-en|g|ʌ|l}} {{respell|GUL}}, a rock,", "Gull, a rock,"),
        ("{{langx|nl|molen}} or {{lang-el|μύλος|mýlos}}", "Dutch: molen or Greek: μύλος, romanized: mýlos"),
        ("Ann ({{langx|el|Άννα|Ánna}}, born 1950)", "Ann (born 1950)"),
        ("Ann (from {{langx|el|Άννα}}, a saint)", "Ann"),
        ("B{{music|sharp}}, {{rws|Hope}} and {{sortname|Ann|Ng}}", "B♯, Hope and Ann Ng"),
        ("{{birth date and age|1950|4|1|df=no}} and {{dts|1951-05-02}}", "April 1, 1950 and May 2, 1951"),
        ("''Stop! The Sails'' and [[Mill Bros. Flour]]", "Stop! The Sails and Mill Bros. Flour"),
        ("''Otter'''s mast", "Otter's mast"),
        ("a bell at 6 a.m. Island Time", "a bell at 6 a.m. Island Time"),
        ("Prof. A. B. Okoye of the U.S. Army", "Prof. A. B. Okoye of the U.S. Army"),
    ],
)
def test_markup_in_prose_is_rendered(markup, rendered):
    assert clean_wikitext(f"It had {markup} at first. {AFTER}") == [f"It had {rendered} at first.", AFTER]


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("{{Odd Box|a=1}}", ("template", "odd box")),
        ("{{convert|3|furlongs-ish}}", ("template", "convert")),
        ("{{convert|3|mi|60|paces|km}}", ("template", "convert")),
        ("{{convert|3|mi|kg|order=flip}}", ("template", "convert")),
        ("{{convert|inf|mi|km|order=flip}}", ("template", "convert")),
        ("{{cite book|title=Mills}}", ("template", "cite book")),
        ("<math>x^2</math>", ("formula", "math")),
        ("{{nowrap|" * 20 + "x" + "}}" * 20, ("template_too_large", "nowrap")),
    ],
)
def test_a_sentence_with_a_hole_is_dropped_and_counted_by_cause(markup, cause):
    assert clean_page(f"It had {markup} at first. {AFTER}", drops := Drops()) == [AFTER]
    assert drops == {Drop("sentence", *cause): 1}


@pytest.mark.parametrize(
    "before",
    [
        "{{Infobox mill\n| name = A sentence that is not prose.\n}}",
        "{{Odd banner}}\n",
        "[[File:Mill.jpg|thumb|alt=A mill|The [[mill]] in [[1920]].]]",
        "[[fr:Moulin]][[Category:Mills]]",
        '<templatestyles src="Box/styles.css" />',
        "{| class=wikitable\n|-\n| A cell that reads like prose.\n{|\n| An inner cell as well.\n|}\n|}\n",
        "== A heading with a stop. ==\n",
        "* ",
        "†",
        "* Millers of the Isle F.C.\n",
        "== Sources ==\nNg, A. (2001). A book about old mills.\n== Today ==\n",
        "== References ==\n== Sources ==\nThis page has text from an old book.\n== Today ==\n",
        "Here {{nothing is closed.\n\n",
        "Here [[nothing is closed.\n\n",
        "Here <ref>nothing is closed.\n\n",
        "{|\n| Here nothing is closed.\n\n",
        "''Unbalanced\n\n{|\n| a || b\n|}\n",
        "== Sources ==\n* Ng, A. (2001). A book about old mills.\n"
        "=== Online ===\nMore about old mills.\n== Today ==\n",
    ],
)
def test_what_is_not_prose_is_left_out_and_its_damage_stays_local(before):
    assert clean_wikitext(f"{before}{AFTER}<ref>A note.</ref>{{{{sfn|Ng}}}}") == [AFTER]


def test_prose_under_a_heading_like_that_of_an_end_section_is_kept():
    wikitext = f"== Sources ==\n[[File:Well.jpg|thumb]]\n{AFTER}\n* Ng, A. A book about old mills."
    assert clean_wikitext(wikitext) == [AFTER]


@pytest.mark.parametrize(
    "first", ["It opens at 6 a.m.", "It was called ''Stop!''", "It belongs to Mills Inc."]
)
def test_a_sentence_may_end_with_an_abbreviation_or_a_title(first):
    assert clean_wikitext(f"{first} {AFTER}") == [first.replace("''", ""), AFTER]


def test_a_template_may_open_a_paragraph():
    assert clean_wikitext("{{As of|2020}}, it had two sails.") == ["As of 2020, it had two sails."]


@pytest.mark.parametrize(
    "unit",
    [
        "{{",
        "[[",
        "<ref>",
        "\n{|",
        "[[File:a|",
        "(",
        "{{nowrap|a}}",
        "<",
        "&",
        "'",
        " ",
        "\n ",
        "\n==",
        "<!--",
        "[//a ",
    ],
)
def test_two_megabytes_of_one_mark_neither_hang_nor_spoil_what_came_before(unit):
    assert (
        clean_wikitext(
            f"{AFTER}\n\n{unit * (200_000 if '}}' in unit else 2_000_000 // len(unit))}"[:2_000_000]
        )[0]
        == AFTER
    )


def test_deep_nesting_does_not_overflow():
    assert clean_wikitext(f"It had {'{{lang|x|' * 50_000}{'}}' * 50_000} once.\n\n{AFTER}") == [AFTER]


MARKS = [
    "{{",
    "}}",
    "[[",
    "]]",
    "|",
    "<ref>",
    "</ref>",
    "{|",
    "|}",
    "\n",
    "\n\n",
    "''",
    "=",
    "(",
    ")",
    "<math>",
    "&#1;",
    "X\x01",
    "0\x02",
]
MARKS += [
    "convert",
    "lang",
    "frac",
    "as of",
    "HMS",
    "1",
    "m",
    "The mill turns",
    " slowly. ",
    "<nowiki>",
    "</nowiki>",
    "File:",
]


@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join))
def test_no_input_crashes_it_or_leaves_markup(wikitext):
    for sentence in clean_wikitext(wikitext):
        assert sentence.isprintable()
        assert not any(mark in sentence for mark in ("{{", "}}", "[[", "]]", "<ref", "|"))
