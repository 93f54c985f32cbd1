"""Which reader each kind of document has."""

from pathlib import Path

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
            return readings_of(pdf_document(path), path, "PDF document")
        case ".docx":
            return readings_of(word_document(path), path, "Word document")
        case ".pptx":
            return readings_of(slides_document(path), path, "PowerPoint slides")
        case ".html" | ".htm":
            return readings_of(html_document(read_text(path), path), path, "web page")
    return readings_of(markdown_document(read_text(path), path), path, "Markdown document")


def read_plain_text(text: str, path: Path) -> list[Reading]:
    return readings_of(Document(plain_blocks(text)), path, "text document")
