"""Which reader each kind of document has."""

from pathlib import Path

from knowledge.errors import Note
from knowledge.files import read_text
from knowledge.reading.prose.blocks import Document
from knowledge.reading.prose.plain import plain_blocks
from knowledge.reading.prose.readings import readings_of
from knowledge.reading.rows import Reading
lazy from knowledge.reading.prose.html import html_document
lazy from knowledge.reading.prose.markdown import markdown_document
lazy from knowledge.reading.prose.pdf.document import pdf_document
lazy from knowledge.reading.prose.slides import slides_document
lazy from knowledge.reading.prose.word import word_document

DOCUMENT_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".docx", ".pptx", ".pdf")


def read_document(path: Path) -> list[Reading]:
    match path.suffix.lower():
        case ".pdf":
            return readings_of(pdf_document(path), path, Note("PDF document", "文档"))
        case ".docx":
            return readings_of(word_document(path), path, Note("Word document", "文档"))
        case ".pptx":
            return readings_of(slides_document(path), path, Note("PowerPoint slides", "幻灯片"))
        case ".html" | ".htm":
            return readings_of(html_document(read_text(path), path), path, Note("web page", "网页"))
    return readings_of(
        markdown_document(read_text(path), path), path, Note("Markdown document", "文档")
    )


def read_plain_text(text: str, path: Path) -> list[Reading]:
    return readings_of(Document(plain_blocks(text)), path, Note("text document", "纯文本文档"))
