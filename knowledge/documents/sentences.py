"""Cutting prose into sentences, each exactly as it was written."""

import re

LONGEST = 400
"""A longer run of text is cut at a comma or a space, or else where it reaches this length."""

_QUOTED = (
    r"《[^《》\n]{1,60}》|（[^（）\n]{1,80}）|\[[^][\n]{1,20}\]|“[^“”\n]{1,60}”(?<![。！？!?]”)"
)
_LATIN_STOP = r"(?<=[A-Za-z0-9][a-z0-9]{2}\.)(?<!Mrs\.)(?<!^\d{3}\.)\s+(?=[A-Z一-龥])"
_END = re.compile(
    rf"{_QUOTED}|(?P<end>(?:[。！？]|[!?](?![A-Za-z0-9=&]))+[”’」』）)]*(?:\[\d+\])*|{_LATIN_STOP}|\n)"
)
_PIECE = re.compile(rf".{{1,{LONGEST}}}$|.{{{LONGEST // 4},{LONGEST - 1}}}[；;，, ]|.{{{LONGEST}}}")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A mark inside a title or brackets ends none."""
    ends = [found.end() for found in _END.finditer(text) if found["end"]]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        for found in _PIECE.finditer(text, start, end):
            piece = found[0]
            if any(map(str.isalnum, piece)):
                first = found.start() + len(piece) - len(piece.lstrip())
                spans.append((first, found.start() + len(piece.rstrip())))
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
