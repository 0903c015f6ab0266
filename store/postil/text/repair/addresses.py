"""Keeping web addresses, e-mail addresses, DOIs and file names whole."""

import re


def _broken(*words: str) -> str:
    """A pattern for any of some words, wherever line ends fall in them."""
    return "(?:" + "|".join(r"\n?".join(map(re.escape, word)) for word in words) + ")"


_DOT = r"\n?\.\n?"
_DOMAIN = _broken("com", "org", "net", "edu", "gov")
_EXTENSION = _broken("html", "htm", "php", "aspx", "asp", "pdf", "doc", "xls", "jpg", "gif", "txt")
# Segmentation may have split a name into a few words. They are joined if punctuation follows.
_NAME = r"[a-zA-Z\d]{1,40}+(?:\n[a-z\d]{1,40}+){0,5}"
_MAILBOX = r"[a-zA-Z\d]{1,40}+(?:\n\d{1,9}+)?"
_COUNTRY = r"[a-z]\n?[a-z]\b"
_LABELS = rf"(?:{_NAME}(?:{_DOT}|\n?-\n?)){{1,6}}?"
_HOST = (
    rf"(?:{_LABELS}{_DOMAIN}\b(?:{_DOT}{_COUNTRY}(?=\n?[/,.)>]|$))?"
    rf"|{_LABELS}(?<!-)(?<!-\n)(?:{_COUNTRY}{_DOT})?{_COUNTRY})"
)
# A full stop before a capital ends the sentence, and the address with it.
_STEP = r"\n?(?:(?:[/_=&%#~+?-]\n?){1,3}|\.\n?(?![A-Z]))"
_LAST = r"(?:[a-z]\n(?=\d)|\d++\n(?=[a-z]\n?\d))*+[a-zA-Z\d]++"
_PATH = rf"(?:{_STEP}(?:{_NAME}(?=\n?[/_=&]|{_DOT}(?:{_EXTENSION}|\d))|{_LAST}))*(?:\n?/)?"
_SCHEME = _broken("http://", "https://", "ftp://", "www.")
_ADDRESS = re.compile(
    rf"\b{_SCHEME}\n?(?:{_HOST}(?:(?=\n?/){_PATH})?)?"
    rf"|\b{_broken('doi:')}(?=\s?10)"
    rf"|(?<![\d.])10{_DOT}\d{{4,5}}(?=\n?/){_PATH}"
    # After a label or a bracket, everything up to the @ is the mailbox.
    rf"|(?<=[:<(]\s){_NAME}(?:(?:\n?[._-]){{1,3}}\n?(?:{_NAME})?)?\n?@\n?{_HOST}"
    rf"|\b(?:{_MAILBOX}(?:\n?[._-]){{1,3}}\n?){{0,3}}(?:{_MAILBOX})?\n?@\n?{_HOST}"
    # No sentences are this short and begin in lower case: it is a dotted name.
    rf"|\b[a-z]{{2,40}}+(?:{_DOT}[a-z]{{2,40}}+){{2,}}"
    rf"|(?<=\w){_DOT}(?:{_DOMAIN}|{_EXTENSION})\b"
)
_GLUED_SCHEME = re.compile(rf"(?<=[^\W\d_])\n(?={_SCHEME})")


def separate_addresses(text: str) -> str:
    """Put a space before each web address, so that no word is joined to it."""
    return _GLUED_SCHEME.sub(" ", text)


def join_addresses(text: str) -> str:
    return _ADDRESS.sub(lambda match: match[0].replace("\n", ""), text)
