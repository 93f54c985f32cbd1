"""From a document's blocks to its readings: one of its sentences, and one of each table."""

from collections import Counter
from pathlib import Path

from knowledge.documents.sentences import split_sentences
from knowledge.errors import InputError, Note
from knowledge.fact import BODY, Sentence
from knowledge.reading.prose.blocks import CONTENTS, Document
from knowledge.reading.prose.grids import read_grid
from knowledge.reading.prose.outline import placed, titled, without_contents
from knowledge.reading.rows import Reading, clean


def readings_of(document: Document, path: Path, layout: Note) -> list[Reading]:
    cleaned = (block._replace(text=clean(block.text)) for block in document.blocks)
    blocks = [block for block in cleaned if block.text or any(map(any, block.rows))]
    kept = without_contents(blocks)
    left_out = document.left_out + Counter({CONTENTS: len(blocks) - len(kept)})
    title, body = titled(kept)
    title = title or path.stem
    prose = Reading(str(path), layout)
    tables: list[Reading] = []
    names: Counter[str] = Counter()
    for above, block in placed(body):
        lines = [block.text]
        if block.rows:
            name = (" ".join(above) or title).replace("/", "／")  # a source is still a path
            count = f" ({names[name] + 1})" if name in names else ""
            found, lines, subject = read_grid(block.rows, f"{path}, {name}{count}")
            if found:
                tables += found
                names[name] += 1
            if subject and subject not in (title, *above):
                above = [*above, subject]
        heading = " / ".join(above)
        place = (
            "，".join(filter(None, [heading, f"第{block.page}页" if block.page else ""])) or BODY
        )
        for text in split_sentences("\n".join(lines)):
            sentence = Sentence(title, place, text)
            sentence.source, sentence.heading = prose.source, heading
            prose.facts.append(sentence)
    readings = [prose, *tables] if prose.facts else tables
    if body and all(block.level is not None for block in body):
        raise InputError.at(
            path,
            "it has nothing but headings; write the text under them",
            "只有标题，没有正文。请在标题下写上内容。",
        )
    if not readings:
        unread = f", apart from {', '.join(left_out)}" if left_out else ""
        raise InputError.at(
            path,
            f"it is empty{unread}; type its text in, or remove the file",
            "没有可读的文字（图片和隐藏的内容不会读取）。请写入文字，或移走这个文件。",
        )
    readings[0].skipped += [_counted(what, n) if n > 1 else what for what, n in left_out.items()]
    return readings


def _counted(what: Note, count: int) -> Note:
    """In Chinese the count comes before the advice."""
    thing, colon, advice = what.chinese.partition("：")
    return Note(f"{what} ({count:,})", f"{thing}（{count:,} 处）{colon}{advice}")
