"""Japanese."""

from functools import cache
from typing import TYPE_CHECKING

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, unspaced
from kpipe.languages.shared.words import ONE_CHARACTER, replacements, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

if TYPE_CHECKING:
    from sudachipy import Dictionary

_STOP_WORDS = """
の に は を が と で も へ や から まで より など か ね よ て た だ な ば し ず ん う です
ます まし でし ない なく なかっ する すれ さ せ れ れる られ られる せる いる い ある あり あっ なる
なり なっ できる でき いう いっ よる よっ おり おい おけ つい こと もの ため よう ところ とき ほう
わけ はず うち まま ほか ごと たち ら お ご これ それ あれ どれ この その あの どの ここ そこ どこ
こう そう どう こちら 私 僕 我々 彼 彼女 あなた 何 誰 いつ また および 及び 又 または しかし そして
さらに ただし なお もし すべて 全て それぞれ さまざま 様々 多く ほど だけ のみ くらい ぐらい とても 等
場合 際 為 事 他 以下 以上 以外 以降 以前 前述 後述 上記 下記 現在 当時 今回 一方 一部 同様 さん 氏
つ
"""
_FUNCTION_WORDS = FunctionWords(
    of="の",
    ands="と",
    dates="[年月日] 年代 年間 世紀 [かカヶ]月",
    prefixes="[不非未無]",
    # No noun ends as these forms of verbs and adjectives do.
    never=r"\p{Han}+\p{Hiragana}*[かがたなばまらわっんくぐすつぬぶむるう]",
)
_KATAKANA = r"[\p{Katakana}ー]{1,20}+"
# A long loanword is written with and without its last long vowel, and with and without dots.
_SPELLINGS = {r"(?<=(?:[\p{Katakana}ー]\p{M}? ){3})ー(?! \p{Katakana})": "", "・ ?": ""}


def segment(run: str) -> list[str]:
    """The words of a run of characters, in Sudachi's shortest units, on which the pipeline was trained."""
    if "・" in run:
        return [run]
    tokenizer = _dictionary().tokenizer(mode="A", fields=set())  # made anew, since threads cannot share one
    return [word for morpheme in tokenizer.tokenize(run) if (word := morpheme.raw_surface())]


@cache
def _dictionary() -> "Dictionary":
    from sudachipy import Dictionary

    return Dictionary(dict="small")


LANGUAGE = Language(
    code="ja",
    word=word_pattern(whole=rf"{_KATAKANA}(?:・{_KATAKANA}){{1,2}}(?!・)"),  # a foreign name, but no list
    segment=segment,
    requirements=("sudachipy", "sudachidict-small"),
    stop_words=frozenset(_STOP_WORDS.split()),
    names_by_tag=True,
    spellings=replacements(_SPELLINGS),
    gold_word=ONE_CHARACTER,
    ending_letters=1,
    grammar=unspaced(_FUNCTION_WORDS, classes={"CD": "A"}),  # a numeral in kanji, as in 第二次世界大戦
    pipeline=spacy_pipeline_package(  # CC BY-SA 4.0
        "ja_core_news_md", "fdf8232b7991d367446799277bac44a3f808228ec9087e81196c78b975f1ac90"
    ),
    hard_cases="世界保健機関（WHO）は2020年5月、アラン・チューリングの計算理論とC++でコンピューターを調べた。『源氏物語』も読む！",
)
