"""Naming the files that no format claims, so that they are refused and not read as prose."""

import re

_SAVE_AS_TEXT = "Save its text in a format that Postil reads, such as plain text"
# A file's first bytes, what it then is, and what to do.
_BINARY = (
    (rb"\xffWPC", "a WordPerfect file", "Save it as docx"),
    (rb"SQLite format 3\0", "an SQLite database", "Open it if it is a corpus, or export a CSV"),
    (
        rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ][0 ]",
        "an archive other than zip or gzip",
        "Unpack it",
    ),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|AT&TFORM",
        "a picture",
        "If it shows text, run OCR on it",
    ),
    (
        rb"ID3[\2-\4]|OggS\0|fLaC[\0\x80]|RIFF.{4}(WAVE|AVI )|\0.{3}ftyp|\x1aE\xdf\xa3",
        "a recording",
        "Import its transcript or subtitles",
    ),
    (rb".{60}BOOKMOBI", "a Kindle book", "Convert it to EPUB"),
    (rb"\$FL[23]@|<stata_dta>|ARROW1\0|RD[XA][23]\n", "a statistics file", "Save it as CSV"),
)
# A pattern for the start of the text, after any white space and comments.
_TEXT = {
    "JSON": r"""\{\s*(?:"|'\w+':)|\[\s*[{\[]|\[\s*"[^"\n]*"\s*[,\]]"""
    r"""|\[\s*-?[\d.]+,[-\d.,\s]{40}""",
    "XML or HTML": r"<[?!][A-Za-z-]|<[A-Za-z][^>]*(?:/>|=[^>]*>|>\s*<|>[^<]*</)",
    "RTF": r"\{\\rtf",
    "LaTeX": r"\\(?:documentclass|begin\{|input\{|usepackage)",
    "BibTeX": r"@[A-Za-z]+\s*\{[^\s,]*\s*[,=]",
    "a list of references (RIS)": r"TY  - \w",
    "a Praat TextGrid": r'File type = "ooTextFile',
    "a CHAT transcript": r"@(?:UTF8|Begin)\s*\n",
    "a Toolbox database": r"\\_sh v",
    "SubStation subtitles": r"\[Script Info\]",
    "a gettext catalogue": r'msgid "',
    "RDF": r"(?i:@?prefix) \w*: <",
    "ARFF": r"(?i:@relation) ",
    "an address book or calendar": r"BEGIN:V[A-Z]+\n",
    "SQL": r"(?:CREATE|DROP) TABLE |INSERT INTO \S+ (?:\(|VALUES)|BEGIN TRANSACTION;",
    "PostScript": r"%!PS",
    "a mailbox or saved web archive": r"From \S+ +\w{3} \w{3} |(?:.+\n){0,30}MIME-Version: 1",
    "a script": r"#!/",
    "a settings file": r"(?:\[[\w .-]+\]\n+)(?:[\w.-]+ ?= ?.*\n+){2}",
    # Keys in lower case, some of them nested or in a list. A dialogue has names, in capitals.
    "YAML": r"%YAML|(?:---\n)?(?=(?:.*\n){0,8}(?: +|- )[a-z_]\w*: )"
    r"(?: *(?:- )?[a-z_][\w-]*:(?: .*)?\n+| *- \S+\n+){5}",
}
_COMMENTS = re.compile(r"(?:\s|(?:%(?![!Y])|;|#(?!!)|-- ).*\n)*+")
_ANY_BINARY = re.compile(b"|".join(pattern for pattern, _, _ in _BINARY), re.DOTALL)
_ANY_TEXT = re.compile("|".join(_TEXT.values()))


def binary_refusal(start: bytes) -> str | None:
    for pattern, kind, advice in _BINARY if _ANY_BINARY.match(start) else ():
        if re.match(pattern, start, re.DOTALL):
            return f"this is {kind}, which Postil does not read. {advice}"
    return None


def text_refusal(start: bytes) -> str | None:
    text = _COMMENTS.sub("", start[:4000].decode(errors="replace"), count=1)
    for kind, pattern in _TEXT.items() if _ANY_TEXT.match(text) else ():
        if re.match(pattern, text):
            return f"this is {kind}, in a form that Postil does not read. {_SAVE_AS_TEXT}"
    return None
