"""Taking out of a page what is not its text: code, controls, navigation and hidden parts."""

import re

from postil.formats.documents.web.parsing import Node, attribute
from postil.formats.source import Source

_NEVER_TEXT = (
    "head, title, script, style, template, svg, iframe, noembed, audio, video, canvas, select, "
    "datalist, textarea, rt, rp, rtc, del, annotation, annotation-xml, "
    # Marks that would otherwise become part of the word beside them.
    ".pagenum, .pageno, .fnanchor, .footnote-ref, .footnote-back, .footnote-backref, "
    "sup.reference, .mw-editsection, .mw-cite-backlink, .headerlink, "
    "[role=doc-noteref], [role=doc-backlink], [epub\\:type~=noteref], [epub\\:type~=backlink]"
)
_PAGE_NUMBERS = "[role=doc-pagebreak], [epub\\:type~=pagebreak]"
_NOTE_MARKS = "sup > a[href*='#'], a[href*='#'] > sup"
_NOTE_MARK = re.compile(r"\W*(?:\d{1,4}|[a-z])?\W*")
_NAVIGATION = (
    "nav, [role=navigation], [role=menu], [role=menubar], [role=search], [role=doc-toc], "
    "[epub\\:type~=toc], [epub\\:type~=landmarks], [epub\\:type~=page-list]"
)
_NOT_SHOWN = (
    "[hidden]:not([hidden=until-found]), dialog:not([open]), noscript, [role=contentinfo], "
    "[role=dialog], [role=alertdialog], .sr-only, .visually-hidden, .screen-reader-text, .skip-link"
)
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
# Before HTML 5, only such names told navigation apart. It must be mostly links, too.
_NAVIGATION_NAME = re.compile(
    r"(?:^|[\s_-])(?:(?:top|main|side|site)?(?:nav|menu)|navbar|navigation|navbox|breadcrumbs?"
    r"|sidebar|toc|footer|pagination|catlinks)(?:$|[\s_-])",
    re.IGNORECASE,
)
_MAIN = "main, [role=main]"
_AROUND_MAIN = "header, aside, [role=banner], [role=complementary]"
_SECTIONS = frozenset({"main", "article", "section", "blockquote", "figure"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def remove_boilerplate(root: Node, source: Source) -> None:
    """Pages are often marked up wrongly, so a part that holds most of the prose always stays."""
    _remove(root.css(_NEVER_TEXT))
    _remove([node for node in root.css(_PAGE_NUMBERS) if _size(node) < 12])
    _remove([node for node in root.css(_NOTE_MARKS) if _NOTE_MARK.fullmatch(node.text()[:20])])
    _remove([node for node in root.css("button") if not _is_in(node, HEADINGS)])
    suspects = [
        *root.css(_NAVIGATION),
        *root.css(_NOT_SHOWN),
        *(node for node in root.css("[style]") if _HIDING_STYLE.search(attribute(node, "style"))),
        *(node for node in root.css("div, ul, ol, table, td, p") if _is_named_navigation(node)),
        *(node for node in root.css("footer") if not _is_in(node, _SECTIONS)),
        *_around_main(root),
    ]
    if suspects:
        most = _prose(root) / 2
        unwanted = [node for node in suspects if _size(node) and _prose(node) <= most]
        if unwanted:
            source.note("Navigation and hidden parts were left out.")
        _remove(unwanted)


def is_mostly_links(node: Node) -> bool:
    return 2 * _prose(node) < _size(node)


def _around_main(root: Node) -> list[Node]:
    """The site's banner and side columns. A banner stays if it has the page's only title."""
    if (main := root.css_first(_MAIN)) is None:
        return []
    inside = {node.mem_id for each in root.css(_MAIN) for node in each.css(_AROUND_MAIN)}
    has_title = main.css_first("h1") is not None
    return [
        node
        for node in root.css(_AROUND_MAIN)
        if node.mem_id not in inside
        and not _is_in(node, _SECTIONS)
        and node.css_first(_MAIN) is None
        and (has_title or node.css_first("h1") is None)
    ]


def _is_named_navigation(node: Node) -> bool:
    names = f"{attribute(node, 'id')} {attribute(node, 'class')}"
    return bool(_NAVIGATION_NAME.search(names)) and is_mostly_links(node)


def _is_in(node: Node, tags: frozenset[str]) -> bool:
    parent = node.parent
    while parent is not None and parent.tag not in tags:
        parent = parent.parent
    return parent is not None


def _size(node: Node) -> int:
    return len("".join(node.text().split()))


def _prose(node: Node) -> int:
    """The number of its letters that are not in links."""
    return _size(node) - sum(map(_size, node.css("a[href]")))


def _remove(nodes: list[Node]) -> None:
    for node in nodes:
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)
