"""The characters of the Symbol and Wingdings fonts, which documents store by their place in it."""

import re

UNKNOWN = "\ufffd"
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    0xD1: "∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
}
_WINGDINGS = {
    0x28: "☎✆✉",
    0x4A: "☺",
    0x6C: "●○■□□□□◆◆◆❖",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○",
    0xA7: "▪□",
    0xAB: "★",
    0xD8: "➢",
    0xDF: "←→↑↓",
    0xE7: "←→↑↓",
    0xFB: "✗✓☒☑",
}
_WINGDINGS_2 = {0x4F: "✗✓☒☑☒☒", 0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0xA2: "■□"}
_FONTS = {
    font: {start + at: mark for start, marks in runs.items() for at, mark in enumerate(marks)}
    for font, runs in [("symbol", _SYMBOL), ("wingdings", _WINGDINGS), ("wingdings2", _WINGDINGS_2)]
}


def symbol(code: int, font: str) -> str:
    """What the font shows for this code. One that we do not know still parts its neighbours."""
    font = font.lower().replace(" ", "")
    is_private = 0xF000 <= code <= 0xF0FF
    if font in _FONTS and (is_private or code <= 0xFF):
        return _FONTS[font].get(code & 0xFF, UNKNOWN)
    return UNKNOWN if is_private or font.endswith("dings") else chr(code)


def with_symbols(text: str, font: str) -> str:
    return _PRIVATE.sub(lambda found: symbol(ord(found[0]), font), text)
