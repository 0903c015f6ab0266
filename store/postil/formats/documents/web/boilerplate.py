"""Taking out of a page what is not its text: code, controls, navigation and hidden parts."""

import re
from collections import Counter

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
_MAIN = "main, [role=main], article"
_AROUND_MAIN = "header, aside, [role=banner], [role=complementary]"
# In letters.
_SHORT_TEXT = 200
_SECTIONS = f"{_MAIN}, section, blockquote, figure"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Sizes:
    """The letters in each element, counted in one pass however deeply elements nest."""

    def __init__(self, root: Node) -> None:
        self._letters: Counter[int] = Counter()
        self._linked: Counter[int] = Counter()
        links = {node.mem_id for node in root.css("a[href]")}
        for node in reversed(list(root.traverse(include_text=True))):
            own = node.mem_id
            if node.is_text_node:
                self._letters[own] = len("".join((node.text_content or "").split()))
            elif own in links:
                self._linked[own] = self._letters[own]
            if (parent := node.parent) is not None:
                self._letters[parent.mem_id] += self._letters[own]
                self._linked[parent.mem_id] += self._linked[own]

    def letters(self, node: Node) -> int:
        return self._letters[node.mem_id]

    def prose(self, node: Node) -> int:
        """Those that are not in links."""
        return self.letters(node) - self._linked[node.mem_id]

    def is_links(self, node: Node, share: float = 0.5) -> bool:
        return self._linked[node.mem_id] > share * self.letters(node)


def remove_boilerplate(root: Node, source: Source, is_from_site: bool = False) -> None:
    """Pages are often marked up wrongly, so a part that holds most of the prose always stays."""
    _remove(root.css(_NEVER_TEXT))
    _remove([node for node in root.css(_PAGE_NUMBERS) if len(node.text().strip()) < 12])
    _remove([node for node in root.css(_NOTE_MARKS) if _NOTE_MARK.fullmatch(node.text()[:20])])
    _remove(_outside(root, "button", ", ".join(HEADINGS)))
    suspects = [
        *root.css(_NAVIGATION),
        *root.css(_NOT_SHOWN),
        *(node for node in root.css("[style]") if _HIDING_STYLE.search(attribute(node, "style"))),
        *_outside(root, "footer", _SECTIONS),
        *(_around_main(root) if is_from_site else ()),
    ]
    named = [node for node in root.css("div, ul, ol, table, td, p") if _has_navigation_name(node)]
    lists = _lists_within_site(root) if is_from_site else []
    if not (suspects or named or lists):
        return
    # Project Gutenberg's header and footer say where the book lies, and are cut off later.
    suspects = [node for node in suspects if node.id not in ("pg-header", "pg-footer")]
    sizes = Sizes(root)
    suspects += filter(sizes.is_links, named)
    if (total := sizes.prose(root)) > _SHORT_TEXT:
        suspects += (node for node in lists if sizes.is_links(node, 0.9))
    # A few hidden words may outweigh a short page, but they do not make its main text.
    most = min(max(total / 2, _SHORT_TEXT), max(total - 1, 0))
    if unwanted := [node for node in suspects if sizes.letters(node) and sizes.prose(node) <= most]:
        source.note("Navigation and hidden parts were left out.")
        _remove(unwanted)


def _around_main(root: Node) -> list[Node]:
    """The site's banner and side columns. A banner stays if it has the page's only title."""
    if not (mains := root.css(_MAIN)):
        return []
    titles = root.css("h1")
    own_titles = len(titles) - len(_outside(root, "h1", _MAIN))
    needed = _ancestors(mains if own_titles else mains + titles)
    return [node for node in _outside(root, _AROUND_MAIN, _SECTIONS) if node.mem_id not in needed]


def _lists_within_site(root: Node) -> list[Node]:
    """Those outside the article that could be menus, as they lead to no other site."""
    leading_away = _ancestors(root.css("a[href*='//']"))
    lists = _outside(root, "ul", _SECTIONS)
    return [node for node in lists if node.mem_id not in leading_away]


def _has_navigation_name(node: Node) -> bool:
    return bool(_NAVIGATION_NAME.search(f"{attribute(node, 'id')} {attribute(node, 'class')}"))


def _outside(root: Node, wanted: str, containers: str) -> list[Node]:
    """Both are selectors."""
    found = root.css(wanted)
    inside: set[int] = set()
    for container in root.css(containers) if found else ():
        if container.mem_id not in inside:
            inside.update(node.mem_id for node in container.traverse())
    return [node for node in found if node.mem_id not in inside]


def _ancestors(nodes: list[Node]) -> set[int]:
    found: set[int] = set()
    for node in nodes:
        parent = node.parent
        while parent is not None and parent.mem_id not in found:
            found.add(parent.mem_id)
            parent = parent.parent
    return found


def _remove(nodes: list[Node]) -> None:
    for node in nodes:
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)
