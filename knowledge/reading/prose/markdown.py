"""Markdown's headings, paragraphs and tables, as they read once rendered."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from knowledge.reading.prose.blocks import TITLE, Block, table_blocks
from knowledge.reading.prose.plain import fullness_test, unwrapped

_FRONT_MATTER = re.compile(r"---\r?\n(\w+:.*?)\n---\r?\n", re.DOTALL)
_HIDDEN_HTML = re.compile(
    r"<!--.*?(?:-->|$)|<(script|style)\b.*?(?:</\1>|$)|</?[a-z][^<>]*>", re.DOTALL | re.IGNORECASE
)
_UNSPACED_HEADING = re.compile(r"^(#{1,6})\u3000?(?=[^\x00-\x7f])", re.MULTILINE)
# CommonMark leaves **粗体：**字 alone, because of the punctuation inside the marks.
_UNPARSED_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")


def markdown_blocks(text: str) -> Iterator[Block]:
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := re.search(r"^title:(.+)", front[1], re.MULTILINE):
            yield Block(title[1].strip().strip("\"'"), TITLE)
    is_full = fullness_test(text.splitlines())
    level: int | None = None
    table: list[list[str]] = []
    for token in MarkdownIt().enable("table").parse(_UNSPACED_HEADING.sub(r"\1 ", text)):
        match token.type:
            case "heading_open" | "heading_close":
                level = int(token.tag[1]) if token.nesting > 0 else None
            case "tr_open":
                table.append([])
            case "table_close":
                yield from table_blocks(table)
                table = []
            case "inline" if table:
                table[-1].append(_rendered(token))
            case "inline":
                lines = _rendered(token).splitlines()
                yield from (Block(paragraph, level) for paragraph in unwrapped(lines, is_full))
            case "fence" | "code_block":
                yield from map(Block, token.content.splitlines())
            case "html_block":
                yield from map(Block, _HIDDEN_HTML.sub("", token.content).splitlines())


def _rendered(inline: Token) -> str:
    parts = []
    for child in inline.children or ():
        if child.type in ("text", "code_inline"):
            parts.append(child.content)
        elif child.type.endswith("break") or child.content.lower().startswith("<br"):
            parts.append("\n")
    return _UNPARSED_BOLD.sub(r"\1", "".join(parts))
