from dataclasses import replace

import pytest

from kpipe.extraction.phrases import phrase_keys
from kpipe.languages import ENGLISH
from kpipe.languages.shared.words import endings
from kpipe.text.inflections import word_key

SAME = """
network/networks study/studies box/boxes class/classes process/processes approach/approaches cache/caches
virus/viruses house/houses use/uses cause/causes disease/diseases database/databases hero/heroes shoe/shoes
movie/movies tie/ties analysis/analyses hypothesis/hypotheses diagnosis/diagnoses crisis/crises
purpose/purposes criterion/criteria phenomenon/phenomena bacterium/bacteria nucleus/nuclei larva/larvae
matrix/matrices index/indices/indexes vertex/vertices corpus/corpora
child/children woman/women mouse/mice foot/feet
tooth/teeth knife/knives leaf/leaves valve/valves gas/gases bias/biases topic/topics heuristic/heuristics
CNN/CNNs/cnns GPU/GPUs/gpus NETWORKS/network multi-agent/Multi–Agents/multi‐agent café/café
""".split()
DIFFERENT = """
university/universe communism/community organ/organization cluster/clustering new/news physic/physics
economic/economics statistic/statistics AIDS/aid specimen/speciman general/generation mean/means
""".split()


@pytest.mark.parametrize("spellings", SAME)
def test_inflections_share_a_key(spellings):
    assert len(set(phrase_keys(spellings.split("/"), ENGLISH))) == 1


@pytest.mark.parametrize("words", DIFFERENT)
def test_derived_words_do_not(words):
    assert len(set(phrase_keys(words.split("/"), ENGLISH))) == 2


def test_a_key_ignores_how_a_phrase_was_printed():
    printed = ["Crohn’s treat-\nments", "crohn's  treat\xadment", "Crohn's&nbsp;treatment"]
    assert set(phrase_keys(printed, ENGLISH)) == {"crohn 's treatment"}


def test_the_first_rule_that_fits_applies_even_with_a_backreference():
    key = word_key(replace(ENGLISH, inflections=endings({r"(\w)\1en": r"\1", "den": "t", "en": ""})))
    assert list(map(key, ["bedden", "steden", "boeken", "boek"])) == ["bed", "stet", "boek", "boek"]
