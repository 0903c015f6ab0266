"""Refusing by name the files of office programs that Postil does not read."""

import re

from postil.formats.documents.contents import Parts
from postil.formats.office_files import ZIP_MAGIC, open_package
from postil.formats.source import Source

_AS_PDF, _AS_DOCX, _AS_XLSX = (
    f"Save it as {kind}, and import that" for kind in ("PDF", "docx", "xlsx")
)
_OPENDOCUMENT = {
    "spreadsheet": f"this is an OpenDocument spreadsheet (ods). {_AS_XLSX}",
    "presentation": f"this is an OpenDocument presentation (odp). {_AS_PDF}",
}
_BY_PART = {
    "ppt/presentation.xml": f"this is a PowerPoint presentation (pptx). {_AS_PDF}",
    "xl/workbook.bin": f"this is a binary Excel workbook (xlsb). {_AS_XLSX}",
    "visio/document.xml": f"this is a Visio drawing. {_AS_PDF}",
    "FixedDocSeq.fdseq": f"this is an XPS document. {_AS_PDF}",
    "FixedDocumentSequence.fdseq": f"this is an XPS document. {_AS_PDF}",
    "Index/Document.iwa": "this is a file of Pages, Numbers or Keynote. Export it as docx or xlsx",
}
# Office files from before 2007, and encrypted newer ones, are containers of named streams.
_COMPOUND_MAGIC = b"\xd0\xcf\x11\xe0"
_BY_STREAM = {
    "EncryptedPackage": "this Office file is encrypted. Save a copy without its password",
    "WordDocument": f"this is a Word file in the old format (doc). {_AS_DOCX}",
    "PowerPoint Document": f"this is a PowerPoint file in the old format (ppt). {_AS_PDF}",
    "Workbook": f"this is an Excel file in the old format (xls). {_AS_XLSX}",
    "": "this is an old Office file. Save it as docx or xlsx, and import that",
}


def refuse_other_packages(source: Source) -> None:
    """For a file that no binary reader has claimed."""
    head = source.raw_head
    if head.startswith(_COMPOUND_MAGIC):
        data = source.whole()
        stream = next(name for name in _BY_STREAM if name.encode("utf-16-le") in data)
        raise source.error(None, _BY_STREAM[stream])
    if head.startswith(ZIP_MAGIC):
        with open_package(source) as package:
            parts = Parts(package, source)
            if kind := opendocument_kind(parts):
                raise source.error(None, refusal_of(kind))
            for part, cause in _BY_PART.items():
                if part in parts:
                    raise source.error(None, cause)


def opendocument_kind(parts: Parts) -> str:
    """Such as `text` or `spreadsheet`, also for a template. Empty for any other package."""
    for name in ("mimetype", "META-INF/manifest.xml"):
        if name in parts and (found := re.search(rb"oasis\.opendocument\.(\w+)", parts.read(name))):
            return found[1].decode()
    return ""


def refusal_of(kind: str) -> str:
    return _OPENDOCUMENT.get(kind, f"this OpenDocument file is not a text. {_AS_PDF}")
