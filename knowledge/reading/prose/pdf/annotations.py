"""What was added to a page afterwards: filled-in fields, typed text, comments and shapes."""

from collections import Counter
from collections.abc import Callable, Iterator
from ctypes import c_ushort
from typing import Any

from pypdfium2 import PdfPage, raw

from knowledge.errors import Note
from knowledge.reading.prose import blocks
from knowledge.reading.prose.pdf.drawing import Box, Drawing

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


def filled_in(
    page: PdfPage, drawing: Drawing, left_out: Counter[Note]
) -> Iterator[tuple[str, Box]]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, at)
        raw.FPDFAnnot_GetRect(note, rect := raw.FS_RECTF())
        left, right = sorted([rect.left, rect.right])
        bottom, top = sorted([rect.bottom, rect.top])
        text = ""
        match raw.FPDFAnnot_GetSubtype(note):
            case raw.FPDF_ANNOT_WIDGET if page.formenv:
                text = _value(page.formenv, note)
            case raw.FPDF_ANNOT_FREETEXT:
                text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
            case raw.FPDF_ANNOT_TEXT:
                left_out[blocks.COMMENTS] += 1
            case raw.FPDF_ANNOT_SQUARE | raw.FPDF_ANNOT_HIGHLIGHT | raw.FPDF_ANNOT_REDACT:
                drawing.cover((left, bottom, right, top))
        is_unseen = raw.FPDFAnnot_GetFlags(note) & _UNSEEN
        raw.FPDFPage_CloseAnnot(note)
        if text and is_unseen:
            left_out[Note("hidden fields", f"隐藏的填写栏：{blocks.UNHIDE}")] += 1
        elif text:
            yield text, (left, bottom, right, top)


def _value(form: Any, field: Any) -> str:
    if raw.FPDFAnnot_GetFormFieldType(form, field) in (
        raw.FPDF_FORMFIELD_CHECKBOX,
        raw.FPDF_FORMFIELD_RADIOBUTTON,
    ):
        return "☑" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    options = range(raw.FPDFAnnot_GetOptionCount(form, field))
    if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, field, at)]:
        return "、".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen)
    if raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    length = getter(*arguments, None, 0)
    getter(*arguments, buffer := (c_ushort * (length // 2))(), length)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0").split())
