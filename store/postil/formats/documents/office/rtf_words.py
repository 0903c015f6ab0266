"""What RTF's control words and numbers stand for."""

CHARACTERS = {
    **dict.fromkeys(["par", "sect", "page", "cell", "nestcell", "row", "\n", "\r"], "\n\n"),
    **dict.fromkeys(["tab", "\t", "emspace", "enspace", "qmspace", "column"], " "),
    "line": "\n",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "zwj": "\u200d",
    "zwnj": "\u200c",
    "~": "\xa0",
    "_": "-",
}
# Groups that are not the document's text, although they need have no star.
NOT_TEXT = frozenset(
    "fonttbl colortbl stylesheet filetbl listtable listoverridetable revtbl pict objdata sp "
    "nonshppict shprslt header headerl headerr headerf footer footerl footerr footerf ftnsep "
    "ftnsepc ftncn aftnsep aftnsepc aftncn listtext pntext pn xe tc txe annotation nonesttables "
    "NeXTGraphic".split()
)
# A font's character set. Those not listed, such as 1 for the default, follow the document's.
CHARSETS = {
    0: "cp1252",
    77: "mac_roman",
    78: "cp932",
    79: "cp949",
    80: "gb18030",
    81: "cp950",
    84: "mac_arabic",
    85: "mac_greek",
    86: "mac_turkish",
    88: "mac_latin2",
    89: "mac_cyrillic",
    128: "cp932",
    129: "cp949",
    130: "johab",
    134: "gb18030",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
    254: "cp437",
    255: "cp850",
}
# Those that Python does not know as `cp` and their number.
CODE_PAGES = {
    "mac": "mac_roman",
    "pc": "cp437",
    "pca": "cp850",
    "10000": "mac_roman",
    "10006": "mac_greek",
    "10007": "mac_cyrillic",
    "10029": "mac_latin2",
    "10081": "mac_turkish",
}
