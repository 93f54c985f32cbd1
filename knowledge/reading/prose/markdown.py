"""Markdown, read as the page that it renders to."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from knowledge.reading.prose.blocks import TITLE, Block, Document
from knowledge.reading.prose.html import html_document
from knowledge.reading.prose.plain import fullness_test

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w+:.*?)\n---[ \t]*\n", re.DOTALL)
_UNSPACED_HEADING = re.compile(r"^(#{1,6})\u3000?(?=[^\x00-\x7f])", re.MULTILINE)
# CommonMark leaves **粗体：**字 alone, because of the punctuation inside the marks.
_UNPARSED_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_UNPARSED_STRIKE = re.compile(r"~~([^~\n]+)~~")
# And it takes the signs in 30*40*50厘米 for emphasis.
_TIMES = re.compile(r"(?<=[0-9A-Za-z米])\*(?=\d)")
# A footnote would pass for the definition of a link, and vanish.
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]+\]:? *")
_DEEPEST = 200


def markdown_document(text: str, path: Path) -> Document:
    text, titles = re.sub("\r\n?", "\n", text), []
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        titles = re.findall(r"^title:(.+)", front[1], re.MULTILINE)
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _DEEPEST})
    marked = _TIMES.sub("\ufdd0", _UNSPACED_HEADING.sub(r"\1 ", _FOOTNOTE_MARK.sub("", text)))
    html = parser.enable(["table", "strikethrough"]).render(marked)
    html = _UNPARSED_STRIKE.sub(r"<s>\1</s>", _UNPARSED_BOLD.sub(r"\1", html))
    document = html_document(html.replace("\ufdd0", "*"), path, fullness_test(text.splitlines()))
    document.blocks[:0] = [Block(title.strip().strip("\"'"), TITLE) for title in titles[:1]]
    return document
