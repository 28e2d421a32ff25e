"""The Chinese Wikipedia. Its pages mix simplified and traditional characters, and are left as written."""

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.editions.english_measures import symbol_measure
from kpipe.wikipedia.templates import ASIDE, Arguments, Rule, Templates
from kpipe.wikipedia.wiki import Wiki


def _life_dates(arguments: Arguments) -> str:
    """`{{bd|1901年|2月3日|1980年|}}` as `1901年2月3日—1980年`."""
    born, died = (arguments.get(year, "") + arguments.get(day, "") for year, day in ("12", "34"))
    return f"{born}—{died}"


_TABLE: dict[str, Rule] = rules.COMMON | {
    "noteta*|notetag|reftag|註|注|主条目|主條目|参见|參見|dead link": "",
    "fact|cn|citation needed|来源请求|來源請求|查证请求|查證請求|who|when": rules.text_if_any,
    "zh|zh-*|jpn|韓|拼音": ASIDE,
    "link-*|le|internal link helper/*": rules.first_of("d", "3", "1"),
    "tsl|translink": rules.first_of("4", "3", "2"),
    "lj|en|ruby|僻字|专|專|書|书": "{1}",
    "bd": _life_dates,
    "birth date|death date|birth date and age|death date and age|start date": "{1}年{2}月{3}日",
    "formatnum": rules.amount(",", "."),
    "convert|cvt": symbol_measure,
}

CHINESE = Wiki(
    name="Chinese",
    language_codes=("zh",),
    common_words=("的", "是", "在", "和", "了", "年"),
    redirect_words=("#REDIRECT", "#重定向"),
    template_namespace="模板",
    hidden_namespaces=("文件", "档案", "檔案", "图像", "圖像", "分类", "分類"),
    end_headings=(
        r"(?:[参參]考(?:文[献獻]|[资資]料|[来來]源|[书書]目|[连連链鏈][结結接])?|[注註][释釋解脚腳]|[脚腳][注註]"
        r"|[备備][注註]|(?:[资資]料)?[来來]源|引用|[参參另][见見看阅閱]|相[关關][条條]目|延伸[阅閱][读讀]"
        r"|外部[连連链鏈][结結接])(?:[与與及和、].*)?"
    ),
    topic_headings="[来來]源",
    has_spaces=False,
    pronunciation_word="发音",
    templates=Templates(_TABLE, silent_endings=(" icon",), data=None),
    fixture="""{{noteTA|G1=Arch}}
[[文件:Mill.jpg|缩略图|这是一座磨坊。]]
'''海鸥磨坊'''（{{lang-en|Gull Mill}}）位于{{le|海鸥岩|Gull Rock}}，高{{convert|41|m|ft}}。
它由A. B. Okoye用-{zh-hans:石头;zh-hant:石頭}-建成{{来源请求}}。
== 参考资料 ==
这里列出一本书的名字。""",
)
