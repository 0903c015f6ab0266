"""The tree, with its name filter and grouping. Its selection is the scope of the other panes."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QTreeView, QWidget

from postil.progress import Progress
from postil.wording import counted
from postil_gui.state.place import Scope, Selection, document_index
from postil_gui.state.session import Session
from postil_gui.tree.model import OutlineModel, OutlineRows
from postil_gui.tree.outline import BY_FILE, Kind, Node, Outline, make_outline
from postil_gui.widgets.basics import named, own_viewport, row, stack


class _View(QTreeView):
    def paintEvent(self, event: QPaintEvent) -> None:
        """Entered from Python, a frame takes Python's lock once, not at each call of the model."""
        super().paintEvent(event)


class TreePane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._quiet = False
        self._chosen: object = None
        self.name_filter = QLineEdit(placeholderText="Filter documents", clearButtonEnabled=True)
        self.name_filter.setAccessibleName("Filter documents by name")
        self.grouping = named(QComboBox(), "Group documents by")
        self.grouping.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.model = OutlineModel(session.tasks, self)
        self.view = _View(headerHidden=True, uniformRowHeights=True, indentation=14)
        own_viewport(self.view)
        self.view.setObjectName("outline")
        self.view.setAccessibleName("Corpora, documents and sentences")
        self.view.setModel(self.model)
        self.view.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._rows = OutlineRows(self.model, self.view)
        self.view.setItemDelegate(self._rows)
        top = row(self.name_filter, margins=(8, 8, 8, 6))
        stack(self, top, self.view, row(self.grouping, margins=(8, 6, 8, 8)))
        self.setFocusProxy(self.view)

        self.name_filter.textChanged.connect(self._rebuild)
        self.name_filter.returnPressed.connect(self.view.setFocus)
        self.grouping.activated.connect(self._rebuild)
        self.view.selectionModel().selectionChanged.connect(self._choose)
        self.view.clicked.connect(self._choose_filtered)
        self.view.expanded.connect(lambda: None if self._quiet else self._follow(self))
        self.model.pages.arrived.connect(self.view.viewport().update)
        session.corpora_changed.connect(self._rebuild)
        session.scope_changed.connect(self._show_scope)
        session.selection_changed.connect(self._follow)

    def chosen_documents(self) -> list[str]:
        """The names of the documents that are selected, or else of the one being read."""
        snapshot, place = self._session.snapshot, self._session.place
        if not snapshot:
            return []
        documents = snapshot.documents
        indexes = np.flatnonzero(np.isin(documents.ids, place.scope.documents)).tolist()
        reading = documents.of((self._session.selection or (0, 0))[0])
        return [documents.names[index] for index in indexes or [reading]]

    def _rebuild(self) -> None:
        corpora = [(opened, opened.snapshot) for opened in self._session.corpora]
        wanted, group_by = self.name_filter.text(), self.grouping.currentData() or ""
        tasks, shown = self._session.tasks, self._root()
        after_edit = shown is not None and shown.outline.snapshot is not self._session.snapshot
        (tasks.read_later if after_edit else tasks.read)(
            self,
            lambda _: [make_outline(*corpus, wanted, group_by) for corpus in corpora],
            self._show_outlines,
        )

    def _show_outlines(self, outlines: list[Outline]) -> None:
        if self.model.refresh(outlines):
            if any(node.kind is Kind.DOCUMENT for node in self._expanded(self.model.roots)):
                self.view.viewport().update()
            self._show_scope()
            self._follow(self)
            return
        known = {root.outline.opened for root in self.model.roots}
        opened = [_path(node) for node in self._expanded(self.model.roots)]
        scrolled = self.view.verticalScrollBar().value()
        self._quiet = True
        self._rows.here = []
        self.model.show_outlines(outlines)
        self._expand_again(self.model.roots, opened)
        for root in self.model.roots:
            if root.outline.opened not in known or self.name_filter.text():
                self.view.expand(self.model.index_of(root))
        self._quiet = False
        self._list_groupings(sorted({key for outline in outlines for key in outline.keys}))
        self._chosen = None
        self._show_scope()
        self.view.doItemsLayout()
        self.view.verticalScrollBar().setValue(scrolled)
        if known and (current := self._root()) and current.outline.opened not in known:
            self.view.scrollTo(self.model.index_of(current), QTreeView.ScrollHint.PositionAtTop)
        self._follow(self)

    def _expanded(self, nodes: list[Node]) -> list[Node]:
        found = [n for n in nodes if "children" in vars(n) and self._is_open(n)]
        return found + [inner for node in found for inner in self._expanded(node.children)]

    def _expand_again(self, nodes: list[Node], paths: list[tuple[object, ...]]) -> None:
        for node in nodes:
            if node.kind is not Kind.SENTENCE and _path(node) in paths:
                self.view.expand(self.model.index_of(node))
                self._expand_again(node.children, paths)

    def _is_open(self, node: Node) -> bool:
        return self.view.isExpanded(self.model.index_of(node))

    def _list_groupings(self, keys: list[str]) -> None:
        chosen = self.grouping.currentData()
        self.grouping.clear()
        self.grouping.addItem("Not grouped", "")
        for key in [*keys, BY_FILE]:
            self.grouping.addItem(f"Grouped by {key.strip('()')}", key)
        self.grouping.setCurrentIndex(max(self.grouping.findData(chosen), 0))

    def _choose_filtered(self, index: QModelIndex) -> None:
        """The corpus's row is often selected already, so a click on it changes no selection."""
        if _is_filtered(self.model.node(index)):
            self._choose()

    def _choose(self) -> None:
        nodes = [self.model.node(index) for index in self.view.selectedIndexes()]
        if self._quiet or not nodes:
            return
        current = self.view.currentIndex()
        focus = (
            self.model.node(current) if self.view.selectionModel().isSelected(current) else nodes[0]
        )
        opened, snapshot = focus.outline.opened, focus.outline.snapshot
        nodes = [node for node in nodes if node.outline is focus.outline]

        def work(_: Progress) -> tuple[Scope, Selection | None]:
            if focus.kind is Kind.CORPUS and not _is_filtered(focus):
                return Scope(), opened.place.selection
            if not focus.holds_sentences:
                return _scope(nodes), Selection(int(snapshot.documents.ids[focus.members[0]]))
            start, end = snapshot.sentence_span(focus.members[0])
            return _scope(nodes), Selection.at(snapshot, start, end)

        def go(found: tuple[Scope, Selection | None]) -> None:
            if opened in self._session.corpora:
                self._chosen = (opened, found[0])
                place = replace(opened.place, scope=found[0], selection=found[1])
                self._session.go(place, self, opened)

        self._session.tasks.read("choose", work, go)

    def _show_scope(self) -> None:
        scope, root = self._session.place.scope, self._root()
        if root is None or self._chosen == (self._session.current, scope):
            return
        self._chosen = None
        snapshot, selection = root.outline.snapshot, QItemSelection()
        places: list[tuple[int, int | None]] = [(id, None) for id in scope.documents[:50]]
        nodes = [] if scope else [root]
        for id, number in [*places, *scope.sentences[:50]]:
            if (document := document_index(snapshot, id)) is not None:
                first = snapshot.documents.sentences(document).start
                nodes += self._trail(
                    root, document, None if number is None else first + number, True
                )[-1:]
        for node in nodes:
            selection.select(self.model.index_of(node), self.model.index_of(node))
        self._quiet = True
        flag = QItemSelectionModel.SelectionFlag
        self.view.selectionModel().select(selection, flag.ClearAndSelect)
        if nodes:
            self.view.selectionModel().setCurrentIndex(self.model.index_of(nodes[0]), flag.NoUpdate)
        self._quiet = False

    def _follow(self, origin: object) -> None:
        root, selection = self._root(), self._session.selection
        if root is None or selection is None or root.outline.snapshot is not self._session.snapshot:
            return
        snapshot, (start, end) = root.outline.snapshot, selection

        def show(sentence: int | None) -> None:
            if root is self._root():
                here = self._trail(root, snapshot.documents.of(start), sentence, False)
                if origin is not self and end > start:
                    self.view.scrollTo(self.model.index_of(here[-1]))
                for node in {*here} ^ {*self._rows.here}:
                    self.view.update(self.model.index_of(node))
                self._rows.here = here

        # A frame in which the text moves should not have to paint the whole tree as well.
        tasks = self._session.tasks
        (tasks.read if origin is self else tasks.read_later)(
            "here", lambda _: snapshot.sentence_of(start) if end > start else None, show
        )

    def _trail(self, root: Node, document: int, sentence: int | None, deep: bool) -> list[Node]:
        """The nodes from a corpus down to a place; unless `deep`, only as far as they are open."""
        trail = [root]
        while deep or self._is_open(trail[-1]):
            if trail[-1].kind is Kind.DOCUMENT and sentence is None:
                break
            if (child := trail[-1].child_holding(document, sentence)) is None:
                return trail[: 1 if deep and trail[-1].kind is not Kind.SENTENCE else None]
            trail.append(child)
        return trail

    def _root(self) -> Node | None:
        return next(
            (r for r in self.model.roots if r.outline.opened is self._session.current), None
        )


def _path(node: Node) -> tuple[object, ...]:
    return (node.outline.opened,) if node.parent is None else (*_path(node.parent), node.label)


def _is_filtered(node: Node) -> bool:
    """A corpus's row counts only the documents that the filter shows, and stands for those."""
    return node.kind is Kind.CORPUS and 0 < len(node.members) < len(node.outline.snapshot.documents)


def _scope(nodes: list[Node]) -> Scope:
    snapshot = nodes[0].outline.snapshot
    documents = snapshot.documents
    if any(node.kind is Kind.CORPUS and not _is_filtered(node) for node in nodes):
        return Scope()
    if len(nodes) == 1 and nodes[0].kind is Kind.SENTENCE:
        return Scope.of_sentence(snapshot, nodes[0].members[0])
    if len(nodes) == 1 and nodes[0].kind is Kind.DOCUMENT:
        return Scope.of_document(snapshot, nodes[0].members[0])
    ids: set[int] = set()
    sentences: list[tuple[int, int]] = []
    for node in nodes:
        if node.holds_sentences:
            at = int(documents.sentence_bounds.searchsorted(node.members[0], "right")) - 1
            id, first = int(documents.ids[at]), documents.sentences(at).start
            sentences += [(id, sentence - first) for sentence in node.members]
        else:
            ids.update(documents.ids[np.asarray(node.members)].tolist())
    parts = [counted(len(c), noun) for c, noun in ((ids, "document"), (sentences, "sentence")) if c]
    is_named = len(nodes) == 1 and nodes[0].kind is not Kind.CORPUS
    label = nodes[0].label if is_named else " and ".join(parts)
    return Scope(label, tuple(sorted(ids)), tuple(sentences))
