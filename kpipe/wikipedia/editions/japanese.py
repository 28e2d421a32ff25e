"""The Japanese Wikipedia."""

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.editions.english_measures import symbol_measure
from kpipe.wikipedia.templates import ASIDE, Rule, Templates
from kpipe.wikipedia.wiki import Wiki

_TABLE: dict[str, Rule] = rules.COMMON | {
    "refnest|ref|ref label|リンク切れ|要曖昧さ回避|要ページ番号|出典無効|信頼性要検証|anchors|seealso|0": "",
    "いつ|誰|どこ|どれ|なぜ|疑問点|要説明|独自研究?|基礎情報*|ウィキポータルリンク": "",
    "要出典*|要検証*|いつ範囲|誰2|誰範囲*|独自研究範囲|疑問点範囲|fact": rules.text_if_any,
    "ウィキ座標*|発音*|ピン音": ASIDE,
    "仮リンク|ill|ill2|illm": rules.first_of("label", "1"),
    "en|de|fr|es|it|pt|nl|la|el|ru|zh|ko|ruby|ルビ|jis2004フォント|補助漢字フォント|拡張漢字": "{1}",
    "読み仮名|読み仮名 ruby不使用|読み": "{1}（{2}）",
    "fontsize|font color": "{2}",
    "生年月日と年齢|生年月日|start date": "{1}年{2}月{3}日",
    "formatnum": rules.amount(",", "."),
    "convert|cvt": symbol_measure,
    "isbn2": "ISBN {1}",
    "分数": rules.fraction,
}

JAPANESE = Wiki(
    name="Japanese",
    language_codes=("ja",),
    common_words=("の", "は", "を", "に", "が"),
    redirect_words=("#REDIRECT", "#転送", "#リダイレクト"),
    template_namespace="テンプレート",
    hidden_namespaces=("ファイル", "画像", "カテゴリ"),
    end_headings=(
        r"(?:脚[注註]|[注註]釈?|出典|参照|参考(?:文献|資料|書籍)?|関連(?:項目|文献|書籍|記事)|外部リンク|文献)"
        r"(?:(?:[・、と]|および).*)?"
    ),
    continuation="を|など|と(?:いう|[一-龥])",
    has_spaces=False,
    pronunciation_word="発音",
    templates=Templates(_TABLE, silent_endings=(" icon",), data=None),
    fixture="""[[ファイル:Mill.jpg|サムネイル|これは風車の写真である。]]
'''鴎風車'''（{{lang-en-short|Gull Mill}}、1450年 - ）は{{仮リンク|鴎岩|en|Gull Rock}}にある{{Sfn|Ng|2001}}。
[[風よ吹け！]]の舞台で、{{要出典範囲|高さは{{formatnum:1200}}mである|date=2020年5月}}。
== 関連項目 ==
ここには別の項目がある。""",
)
