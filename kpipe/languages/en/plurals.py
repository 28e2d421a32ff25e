"""From an English plural to its singular. Nothing else is undone: "clustering" is not "cluster"."""

from kpipe.languages.shared.words import endings

_RULES = {
    # Singulars that look like plurals, and plurals with a meaning of their own.
    r"^(news|series|species|means|diabetes|herpes|rabies|measles|goods|lens|chaos|cosmos|ethos)": r"\1",
    r"^(gas|bias|alias|atlas|canvas|pancreas|iris|lens)(es)?": r"\1",
    r"(topic|metric|istic|critic|clinic|fabric|demic|biotic|plastic|tactic|lyric|relic|mosaic)s(?<!"
    r"statistics|linguistics|logistics|ballistics|econometrics|bibliometrics)": r"\1",
    r"(menu|guru|bureau|plateau|tableau|taxi|ski|wiki|emoji|[cgt]pu|api|gui|uri|kpi)s": r"\1",
    r"(ics|ss|us|is)": r"\1",
    # Old English
    r"(child)ren": r"\1",
    r"^(ox)en": r"\1",
    r"(?<!^(?:abdo|speci|regi|bitu|acu|se|sta|lu|ra|ye|car|o|a))men": "man",
    r"^([ml])ice": r"\1ouse",
    r"^(f|t|g)ee(t|th|se)(?<=feet|teeth|geese)": r"\1oo\2",
    r"(wi|kni|^li)ves": r"\1fe",
    r"(wol|hal|cal|shel|sel|^el|lea|loa|thie|hoo|scar|dwar|shea)ves": r"\1f",
    # Latin and Greek
    r"(ly|the|^cri|^oa|empha|gene|synop|metasta)ses": r"\1sis",
    r"(gn|neur|psych|sten|thromb|scler|symbi|morph|tom)oses": r"\1osis",
    r"(criteri|phenomen|automat|hedr|mitochondri|gangli|^tax|spermatozo)a": r"\1on",
    r"(bacteri|curricul|spectr|maxim|minim|optim|extrem|equilibri|strat|symposi|millenni|memorand|moment"
    r"|consorti|^quant|phyl|^ov|^ser|epitheli|continu|referend)a": r"\1um",
    r"(stimul|nucle|radi|fung|cact|^foc|^loc|alumn|syllab|bacill|cocc|modul|calcul|thromb|^tor)i": r"\1us",
    r"(formul|larv|vertebr|antenn|alg|nebul|nov|amoeb|pup|lacun|person)ae": r"\1a",
    r"(matr|append|hel)ices": r"\1ix",
    r"(ind|vert|vort|cort|^ap|simpl|^cod)ices": r"\1ex",
    r"(schem|stigm|stom|lemm)ata": r"\1a",
    r"corpora": "corpus",
    r"^genera": "genus",
    r"^axes": "axis",
    # The regular endings, each after its exceptions
    r"(mov|cook|calor|zomb|prair|self|rook|brown|hipp|goal|smooth|gen|^[dlpt]|sort|tr(?<=^tr))ies": r"\1ie",
    r"ies": "y",
    r"((?<![eo])ach|nich|avalanch|clich|psych|tranch|quich)es(?<!taches)": r"\1e",
    r"(sho|^to|cano|^fo|^flo|^alo|obo|^wo|^ho)es": r"\1e",
    r"((?:[aeou]|^|ab|mis|dis|over|f|exc|^m|^r)use)s": r"\1",
    r"(quiz)zes": r"\1",
    r"(ss|x|zz|ch|sh|o|us)es": r"\1",
    r"(?<=\w\w)s": "",
}
PLURALS = endings(_RULES)
