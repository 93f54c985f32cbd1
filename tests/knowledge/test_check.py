from typer.testing import CliRunner

from chatbot.inspect_knowledge import app


def test_check_shows_how_a_file_was_understood_as_plain_text(tmp_path):
    path = tmp_path / "tea.csv"
    text = "价目表\n名称,价格\n[bold]绿茶,\x1b[2J30\n红茶,20\n红茶,20\n"
    path.write_text(text, encoding="utf-8-sig")
    result = CliRunner().invoke(app, ["check", str(path), "--facts", "1"])
    assert result.output.splitlines() == [
        str(path),
        "  layout: wide table",
        "  header: row 2",
        "  names: 名称",
        "  types: 价格 (quantity)",
        "  counts: 2 facts, 2 subjects",
        "  attributes: 价格 (2)",
        "  first facts:",
        "    [bold]绿茶 | 价格 | \\x1b[2J30",
        "    and 1 more",
        "  skipped:",
        "    repeated facts: 1",
        "    row 1: above the table",
    ]


def test_check_shows_naming_columns_types_short_rows_and_unread_files(tmp_path):
    text = "品名,规格,价格,上市\n龙井,50克,9元,2026/3/5\n龙井,250克,40元\n"
    (tmp_path / "tea.csv").write_text(text, encoding="utf-8")
    (tmp_path / "rules.doc").write_text("x")
    lines = CliRunner().invoke(app, ["check", str(tmp_path)]).output.splitlines()
    assert lines[3:5] == [
        "  names: 品名 + 规格",
        "  types: 规格 (quantity), 价格 (money), 上市 (date)",
    ]
    assert lines[-3:] == [
        "  read, but check:",
        "    row 3: 3 cells, but the header has 4",
        f"not read: {tmp_path / 'rules.doc'}: not a supported type; open it and save it as .docx",
    ]
