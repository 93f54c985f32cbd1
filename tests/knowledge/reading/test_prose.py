import json
import re
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from knowledge import InputError, Store, files, read_facts
from knowledge.documents.sentences import LONGEST, split_sentences
from knowledge.fact import Answer, Sentence
from knowledge.reading import read_file
from tests.documents import SAVERS, SENTENCES, TITLE, save_docx, save_md, save_pdf, save_txt


def read(tmp_path, text, name="a.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_facts(tmp_path / name)


def assert_is_the_guide(facts):
    assert {fact.subject for fact in facts} == {TITLE}
    assert [(fact.heading.rpartition("、")[2], fact.object) for fact in facts] == SENTENCES


@pytest.mark.parametrize("suffix", SAVERS)
def test_every_format_gives_the_same_title_headings_and_sentences(tmp_path, suffix):
    assert_is_the_guide(read_facts(SAVERS[suffix](tmp_path / f"0042{suffix.upper()}")))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_encoding_and_line_endings_change_nothing(tmp_path, encoding):
    assert_is_the_guide(read_facts(save_txt(tmp_path / "a.txt", encoding, "\r\n")))


@pytest.mark.parametrize("lines_a_page", [3, 4, 5])
def test_a_pdf_sentence_survives_a_page_break_and_its_furniture(tmp_path, lines_a_page):
    facts = read_facts(save_pdf(tmp_path / "a.pdf", lines_a_page))
    assert_is_the_guide(facts)
    assert facts[0].predicate == "概况，第1页"
    assert facts[-1].predicate != "交通，第1页"


def test_hard_wrapped_text_is_joined(tmp_path):
    body = "".join(text for _, text in SENTENCES)
    facts = read(tmp_path, "\n".join(body[at : at + 25] for at in range(0, len(body), 25)))
    assert [fact.object for fact in facts] == [text for _, text in SENTENCES]


def test_lists_and_labelled_lines_stay_apart(tmp_path):
    lines = ["本店供应三种茶。", "1. 绿茶", "2. 红茶", "3. 白茶", "地址：石桥路8号", "电话：123"]
    facts = read(tmp_path, "\n".join(lines), "茶单.txt")
    assert facts == [("茶单", "正文", line) for line in lines]


def test_a_question_heads_the_paragraph_that_answers_it(tmp_path):
    facts = read(tmp_path, "问：能退货吗？\n答：七天内可以。\n能开发票吗？\n可以。")
    assert [fact[1:] for fact in facts] == [
        ("问：能退货吗？", "答：七天内可以。"),
        ("能开发票吗？", "可以。"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "本店九点开门，十点关门。",
        "本店九点开门，十点关门",
        "本店九点开门，十点关门。\n周一休息，节日照常。\n可以刷卡，不收支票。",
        "须知\n本店九点开门，十点关门，周一休息。\n可以刷卡，也收现金，不收支票。",
        "招牌，点心\n九点开门，十点关门\n周一休息，节日照常\n可以刷卡，也收现金，不收支票。",
        "我们卖三样东西：\n茶，点心\n九点开门，十点关门，周一休息。\n可以刷卡，不收支票。\n欢迎光临。",
        "招牌,点心\n九点开门,十点关门。\n周一休息,节日照常。\n可以刷卡,也收现金,不收支票。",
        'We open at nine, and close at ten.\nCards are welcome, but "cheques are not.',
    ],
)
def test_prose_with_commas_is_no_table(tmp_path, text):
    assert all(isinstance(fact, Sentence) for fact in read(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "名称，简介\n绿茶，很香。\n红茶，很浓。",
        "价目\n品种\t简介\n绿茶\t很香。\n红茶\t很浓。",
        "绿茶,简介,很香。\n绿茶,价格,30",
    ],
)
def test_a_table_in_a_txt_stays_one(tmp_path, text):
    assert read(tmp_path, text)[0] == ("绿茶", "简介", "很香。")


def test_markdown_reads_as_it_is_rendered(tmp_path):
    text = (
        "---\ntitle: 茶单\n---\n##价格\n<!-- 进价十元 -->\n\n**注意：**见[官网](http://a.b)。\n\n"
        "| 名称 | 大杯 | 小杯 |\n|---|---|---|\n| 绿茶 | 9元 | 6元 |"
    )
    assert read(tmp_path, text, "a.md") == [
        ("茶单", "价格", "注意：见官网。"),
        ("绿茶", "大杯", "9元"),
        ("绿茶", "小杯", "6元"),
    ]


def test_word_tables_and_tracked_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("票价是")
    for change in (
        "<w:del {}><w:r><w:delText>十</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>八元。</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run("别告诉客人。").font.hidden = True
    table = document.add_table(3, 3)
    for row, cells in enumerate(
        [["类别", "名称", "价格"], ["茶", "绿茶", "9元"], ["", "红茶", "8元"]]
    ):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(tmp_path / "a.docx")
    assert read_facts(tmp_path / "a.docx") == [
        ("a", "正文", "票价是八元。"),
        ("绿茶", "类别", "茶"),
        ("绿茶", "价格", "9元"),
        ("红茶", "类别", "茶"),
        ("红茶", "价格", "8元"),
    ]


def scanned(path):
    canvas = Canvas(str(path))
    canvas.rect(50, 50, 200, 200, fill=1)
    canvas.save()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", scanned, "no text layer"),
        ("a.pdf", lambda path: save_pdf(path, encrypt="secret"), "encrypted"),
        ("a.pdf", lambda path: path.write_bytes(save_pdf(path).read_bytes()[:300]), "damaged"),
        ("a.docx", lambda path: path.write_bytes(save_docx(path).read_bytes()[:900]), "damaged"),
        ("a.docx", lambda path: zipfile.ZipFile(path, "w").close(), "damaged"),
        ("a.docx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99)), "encrypted"),
        ("a.docx", lambda path: docx.Document().save(path), "empty"),
        ("a.pptx", lambda path: path.write_bytes(save_docx(path).read_bytes()), "damaged"),
        ("a.pptx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99)), "old .ppt"),
        ("a.html", lambda path: path.write_text("<img src=a.png>"), "empty, apart from pictures"),
        ("a.html", lambda path: path.write_text("<div>" * 3000 + "a"), "nested too deeply"),
        ("a.md", lambda path: path.write_text("# a\n## b"), "nothing but headings"),
    ],
)
def test_an_unusable_document_is_named_with_its_cause(tmp_path, name, make, cause):
    save_md(tmp_path / "good.md")
    make(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{cause}") as refusal:
        read_facts(tmp_path)
    assert re.search(f"{name}：.*请", refusal.value.chinese)


def test_a_word_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    path = save_docx(tmp_path / "a.docx")
    monkeypatch.setattr(files, "MAX_BYTES", path.stat().st_size)
    with pytest.raises(InputError, match="unpacks to more"):
        read_facts(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "问题,答案\n能退货吗,七天内可以。"),
        ("a.txt", "常见问题\n\n序号\t回答\t问题\n1\t七天内可以。\t能退货吗"),
        ("a.csv", "分类;Question;ANSWER\n售后;能退货吗;七天内可以。"),
        ("a.json", json.dumps([{"id": "a", "question": "能退货吗", "answer": "七天内可以。"}])),
    ],
)
def test_questions_and_answers(tmp_path, name, text):
    (answer,) = Store(read(tmp_path, text, name)).answers
    assert isinstance(answer, Answer)
    assert (answer.subject, answer.object) == ("能退货吗", "七天内可以。")
    assert read_file(tmp_path / name)[0].layout == "questions and answers"


def test_documents_with_one_title_stay_apart(tmp_path):
    for name in ("a.md", "b.md"):
        save_md(tmp_path / name)
    shelf = Store(read_facts(tmp_path)).shelf
    assert [len(document) for document in shelf.documents] == [len(SENTENCES)] * 2


@pytest.mark.parametrize(
    "sentences",
    [
        ["他拍了《你好吗？我很好！》。", "票价3.5元！"],
        ["她说：“走吧。”", "大家（都累了。真的）就走了。[1]", "见 http://a.b/?c=1 。"],
        ["Dr. Wu opened it in May.", "It closed."],
        ["100. 禁止吸烟。"],
    ],
)
def test_where_a_sentence_ends(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*"茶a1。！?，《》“”（） \n.", "长" * 150]), max_size=30).map("".join)
)
def test_sentences_keep_every_letter_as_it_was_written(text):
    sentences = split_sentences(text)
    assert all(sentence in text and len(sentence) <= LONGEST for sentence in sentences)
    assert [*filter(str.isalnum, "".join(sentences))] == [*filter(str.isalnum, text)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'茶1。，,\t"#|-[{ \n\r\0：', "名称", "一、", "问题", "答案"]), max_size=25
    ),
    st.sampled_from([".txt", ".md", ".html", ".csv", ".json"]),
)
def test_any_text_gives_whole_facts_or_a_refusal_that_names_the_file(
    tmp_path_factory, parts, suffix
):
    try:
        facts = read(tmp_path_factory.getbasetemp(), "".join(parts), f"any{suffix}")
    except InputError as error:
        assert f"any{suffix}" in str(error)
    else:
        assert facts
        assert all(map(all, facts))
