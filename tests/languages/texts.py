"""A short text in each language, with terms that a reader expects whole, and two forms of one term."""

from typing import NamedTuple


class Case(NamedTuple):
    text: str
    terms: list[str]
    variants: tuple[str, str]


CASES = {
    "fr": Case(
        "La Banque de France finance l’énergie éolienne. Selon la Banque de France, l’énergie éolienne "
        "soulage le réseau électrique pendant l'hiver.",
        ["Banque de France", "énergie éolienne", "réseau électrique"],
        ("journal local", "Journaux locaux"),
    ),
    "de": Case(
        "Die Europäische Zentralbank fördert erneuerbare Energien. Laut der Bank entlasten erneuerbare "
        "Energien das Stromnetz im Winter.",
        ["Europäische Zentralbank", "erneuerbare Energien", "Stromnetz"],
        ("künstliche Intelligenz", "künstlichen Intelligenz"),
    ),
    "es": Case(
        "El Banco de España financia la energía eólica. Según el Banco de España, la energía eólica "
        "alivia la red eléctrica durante el invierno.",
        ["Banco de España", "energía eólica", "red eléctrica"],
        ("aplicación móvil", "aplicaciones móviles"),
    ),
    "pt": Case(
        "O Banco de Portugal financia a energia eólica. Segundo o Banco de Portugal, a energia eólica "
        "não sobrecarrega a rede elétrica durante o inverno.",
        ["Banco de Portugal", "energia eólica", "rede elétrica"],
        ("imagem digital", "imagens digitais"),
    ),
    "it": Case(
        "La Banca d'Italia finanzia l'energia eolica. Secondo la Banca d'Italia, l'energia eolica "
        "aiuta la rete elettrica durante l'inverno.",
        ["Banca d'Italia", "energia eolica", "rete elettrica"],
        ("ricerca scientifica", "ricerche scientifiche"),
    ),
    "nl": Case(
        "De Universiteit van Amsterdam onderzoekt duurzame energie. Volgens de Universiteit van Amsterdam "
        "is duurzame energie goed voor het stroomnet.",
        ["Universiteit van Amsterdam", "duurzame energie", "stroomnet"],
        ("neuraal netwerk", "neurale netwerken"),
    ),
    "zh": Case(
        "卷积神经网络是深度学习的一种模型。我们用卷积神经网络研究了图像识别，并且比较了几种方法。",
        ["卷积神经网络", "深度学习", "图像识别"],
        ("ＧＰＵ加速", "GPU 加速"),
    ),
    "ja": Case(
        "機械学習は人工知能の一分野である。アラン・チューリングは機械学習について早くから考えていた。",
        ["機械学習", "人工知能", "アラン・チューリング"],
        ("ＧＰＵ計算", "GPU 計算"),
    ),
}
ENGLISH = "Offshore wind farms feed the power grid through undersea cables, even in the winter."
POLISH = "Morskie farmy wiatrowe zasilają sieć energetyczną przez kable podmorskie, również zimą."
