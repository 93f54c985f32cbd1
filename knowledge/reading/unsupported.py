"""What to do with a file of a type that is not read."""

from pathlib import Path

from knowledge.errors import InputError

_SAVE_AS = {
    ".docx": ".doc .docm .dot .dotx .wps .odt .rtf .pages .mht .mhtml .epub",
    ".xlsx": ".xlsb .xlt .xltx .et .fods .numbers .dbf",
    ".pptx": ".ppt .pps .ppsx .dps .odp .key",
    ".pdf": ".ofd .xps .caj",
}
_ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz")
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".heic", ".tif", ".tiff")


def unsupported(path: Path) -> InputError:
    suffix = path.suffix.lower()
    if target := next((new for new, old in _SAVE_AS.items() if suffix in old.split()), None):
        remedy, chinese = f"open it and save it as {target}", f"请打开后另存为 {target}"
    elif suffix in _ARCHIVES:
        remedy, chinese = "unpack it", "请先解压"
    elif suffix in _PICTURES:
        remedy = "type a picture's text into a table or a document"
        chinese = "请把图片里的文字录入表格或文档"
    else:
        remedy = "save a table as .xlsx or .csv, and a text as .docx or .txt"
        chinese = "表格请另存为 .xlsx 或 .csv，文章请另存为 .docx 或 .txt"
    return InputError.at(path, f"not a supported type; {remedy}", f"不支持这种文件，{chinese}。")
