"""One small, made-up guide, and ways to save it in each format."""

import docx
import pptx
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from knowledge import read_facts
from knowledge.fact import Sentence

TITLE = "青溪博物馆参观指南"
SECTIONS = {
    "概况": [
        "青溪博物馆建于1987年，由建筑师陆远山设计，主楼是一座三层的青砖院落，院中保留着两棵古槐。",
        "馆内收藏陶瓷、书画和农具共一万二千件，其中最有名的是一只宋代的青釉莲花碗。",
    ],
    "开放时间": ["周二至周日上午九点开门，下午五点关门。", "每周一闭馆整理。"],
    "门票": ["成人票每张四十元。", "学生凭学生证可以半价入馆，六岁以下的儿童免费。"],
    "交通": ["乘坐十二路公交车到石桥站下车即可到达。"],
}
SENTENCES = [(heading, text) for heading, texts in SECTIONS.items() for text in texts]
pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))


def save_txt(path, encoding="utf-8", newline="\n"):
    numbered = zip("一二三四", SECTIONS.items(), strict=True)
    lines = [TITLE, *(f"\n{n}、{head}\n\u3000\u3000{''.join(own)}" for n, (head, own) in numbered)]
    path.write_text("\n".join(lines), encoding=encoding, newline=newline)
    return path


def save_md(path):
    parts = [f"# {TITLE}", *(f"## {head}\n\n{''.join(own)}" for head, own in SECTIONS.items())]
    path.write_text("\n\n".join(parts).replace("四十元", "**四十元**"), encoding="utf-8")
    return path


def save_html(path):
    parts = (f"<h2>{head}</h2><p>{''.join(own)}" for head, own in SECTIONS.items())
    path.write_text(f"<title>{TITLE}</title>{''.join(parts)}", encoding="utf-8")
    return path


def save_pptx(path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = TITLE
    for heading, texts in SECTIONS.items():
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = heading, "\n".join(texts)
    deck.save(path)
    return path


def save_docx(path):
    document = docx.Document()
    document.add_heading(TITLE, 0)
    for heading, texts in SECTIONS.items():
        document.add_heading(heading, 1)
        document.add_paragraph("".join(texts))
    document.save(path)
    return path


def save_pdf(path, lines_a_page=30, **options):
    """Wrapped at 24 characters, with a running head and page numbers."""
    lines = [(20, TITLE)]
    for heading, texts in SECTIONS.items():
        body = "".join(texts)
        lines += [(15, heading), *((11, body[at : at + 24]) for at in range(0, len(body), 24))]
    canvas = Canvas(str(path), **options)
    for number, start in enumerate(range(0, len(lines), lines_a_page), start=1):
        head = [(8, "内部资料")] if len(lines) > lines_a_page else []
        own = [*head, *lines[start : start + lines_a_page], (8, f"第 {number} 页")]
        for row, (size, text) in enumerate(own):
            canvas.setFont("STSong-Light", size)
            canvas.drawString(72, 780 - 24 * row, text)
        canvas.showPage()
    canvas.save()
    return path


SAVERS = {
    ".txt": save_txt,
    ".md": save_md,
    ".docx": save_docx,
    ".pdf": save_pdf,
    ".html": save_html,
    ".pptx": save_pptx,
}


def said(path):
    """Each sentence after its heading, then each fact of the document's tables."""
    return [
        " | ".join(
            filter(None, (fact.heading, fact.object) if isinstance(fact, Sentence) else fact)
        )
        for fact in read_facts(path)
    ]
