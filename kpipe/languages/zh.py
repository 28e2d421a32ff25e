"""Chinese, in simplified or traditional characters."""

from functools import cache

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, unspaced
from kpipe.languages.shared.words import ONE_CHARACTER, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
的 地 得 之 了 着 过 是 在 有 为 和 与 及 或 而 并 且 但 也 都 就 还 又 再 才 已 将 把 被 让 使 给 对 从 向 于
以 由 其 这 那 该 此 各 每 某 我 你 他 她 它 们 没 很 更 最 较 等 个 些 中 上 下 后 前 时 所 可 能 会 要
应 到 来 去 则 即 却 吗 呢 吧 啊 我们 你们 他们 她们 它们 自己 这个 这些 这种 这样 这一 那个 那些 其中 其他
其它 一个 一种 一些 一定 各种 许多 很多 以及 或者 并且 而且 但是 然而 因此 所以 因为 由于 如果 虽然 从而 同时
此外 另外 然后 首先 其次 最后 对于 关于 根据 按照 通过 经过 随着 针对 基于 为了 作为 成为 可以 能够 可能 应该
需要 必须 已经 正在 没有 不是 就是 具有 进行 之间 之后 之前 以上 以下 以来 目前 当前 现在 什么 如何 怎么 是否
非常 十分 比较 更加 进一步 主要 分别 包括 本文 笔者 表明 结果表明 提出 采用 利用 得到 认为 有关 相应
"""
_CHARACTERS = range(0x3400, 0xA000)  # all but the rarest
_FUNCTION_WORDS = FunctionWords(
    of="的 之", ands="和 与 及", dates="[年月日] 年代 世纪", links="[·•・]", prefixes="[不非未无]"
)


def segment(run: str) -> list[str]:
    """The words of a run of characters, by jieba's dictionary, which has simplified ones."""
    import rjieba

    return [run[start:end] for _, start, end in rjieba.tokenize(simplified(run))]


def simplified(text: str) -> str:
    """The text with each traditional character as its simplified one."""
    return text.translate(_simplifications())


@cache
def _simplifications() -> dict[int, str]:
    """One character for one, so that offsets hold, and a word reads the same in any context."""
    from opencc import OpenCC

    characters = list(map(chr, _CHARACTERS))
    converted = OpenCC("t2s").convert("\n".join(characters)).split("\n")
    return {
        ord(old): new for old, new in zip(characters, converted, strict=True) if old != new and len(new) == 1
    }


LANGUAGE = Language(
    code="zh",
    word=word_pattern(),
    segment=segment,
    standardise=simplified,
    requirements=("opencc", "rjieba"),
    stop_words=frozenset(_STOP_WORDS.split()),
    names_by_tag=True,
    gold_word=ONE_CHARACTER,
    ending_letters=1,
    # A verb is a noun too, with no change of form, and a numeral in characters may be part of a term.
    grammar=unspaced(_FUNCTION_WORDS, classes={"VB": "G", "CD": "A"}),
    pipeline=spacy_pipeline_package(  # MIT
        "zh_core_web_sm", "d206b612314bb9d67e0e8a9ce616086f8a34a093979c7ac534b3fa55a8d1d282"
    ),
    hard_cases="世界卫生组织（WHO）在2020年5月用卷积神经网络和C++研究了2型糖尿病的治疗。《人民日报》报道了此事！",
)
