"""Reading WebLicht's Text Corpus Format, in which each layer points to the tokens by their ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from postil.formats.batch import Batch, Opening
from postil.formats.markup.tokens.columns import Naming
from postil.formats.markup.tokens.rows import Gap, Rows, Tabulation
from postil.formats.markup.tokens.vocabulary import Link, Token
from postil.formats.markup.xml_stream import root_name, whole_tree
from postil.formats.markup.xml_tree import Element, collapsed, line_of, local_name
from postil.formats.raw_text import RawText
from postil.formats.reader import Options, RawTextReader, Reader
from postil.formats.source import Source
from postil.formats.treebanks.brackets import CONSTITUENT
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.storage.regions import ENTITY, PARAGRAPH, TYPE, paired_marks, record_of
from postil.text.languages import LANGUAGE, known_code

_ROOT = "D-Spin"
# Layers that give each token a value, and the attribute that they become.
_VALUES = {"lemmas": "lemma", "POStags": "pos", "morphology": "feats", "orthography": "norm"}
_OTHERS = ("text", "tokens", "sentences", "depparsing", "namedEntities", "textstructure", "parsing")
_MEANINGS = {name: name for name in _VALUES.values()}
# How far on in the text a token is looked for, at most.
_REACH = 1000

type _Region = tuple[int, int, dict[str, str]]


@dataclass(frozen=True)
class TcfTokenReader(Reader):
    name = "tcf"
    title = "WebLicht TCF"
    reads_together = False

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if root_name(source) != _ROOT:
            return None
        has_tokens = next(source.kept(_corpus).iterfind("{*}tokens/{*}token"), None) is not None
        return cls() if has_tokens else None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        (source,) = sources
        yield _Layers(source, source.kept(_corpus)).batch()


class TcfTextReader(RawTextReader):
    """For a file that has not been through a tokeniser."""

    name = "tcf"
    title = "WebLicht TCF"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        return root_name(source) == _ROOT

    def texts(self, source: Source) -> Iterator[RawText]:
        corpus = source.kept(_corpus)
        if not (text := corpus.findtext("{*}text") or "").strip():
            raise source.error(None, "this TCF has neither tokens nor text")
        language = corpus.get("lang", "")
        yield RawText(source.stem, text, source, declared_language=language, is_typeset=True)


def _corpus(source: Source) -> Element:
    found = whole_tree(source).findall("*/{*}TextCorpus")
    if len(found) != 1:
        raise source.error(None, "this TCF must have one <TextCorpus>. A lexicon is not read")
    return found[0]


class _Layers:
    def __init__(self, source: Source, corpus: Element) -> None:
        self._source, self._corpus = source, corpus
        self._tokens = corpus.findall("{*}tokens/{*}token")
        self._places = {token.get("ID"): at for at, token in enumerate(self._tokens)}
        if len(self._places.keys() - {None}) < sum("ID" in each.attrib for each in self._tokens):
            raise source.error(None, "two of its tokens have the same ID")

    def batch(self) -> Batch:
        source, corpus, rows = self._source, self._corpus, Rows()
        for layer in corpus:
            if (name := local_name(layer)) not in (*_VALUES, *_OTHERS):
                source.note(f"Its layer {name} was left out.")
        words = [token.text or "" for token in self._tokens]
        gaps = _gaps(words, corpus.findtext("{*}text") or "")
        for word, fields, gap in zip(words, self._fields(), gaps, strict=True):
            rows.add(Token(word, fields), gap)
        for sentence in corpus.iterfind("{*}sentences/{*}sentence"):
            if places := self._named(sentence):
                rows.sentences[min(places)] = {"id": id} if (id := sentence.get("ID")) else {}
        rows.link(self._links())
        batch = Tabulation(source, Naming(source, _MEANINGS, ())).batch(rows, [0])
        language = {LANGUAGE: code} if (code := known_code(corpus.get("lang", ""))) else {}
        return replace(
            batch,
            tokens=batch.tokens.drop("ID"),
            openings=[Opening(0, source.stem, source, language)],
            marks=batch.marks | self._marks(),
        )

    def _named(self, element: Element, key: str = "tokenIDs") -> list[int]:
        ids = element.get(key, "").split()
        places = [self._places[id] for id in ids if id in self._places]
        if len(places) < len(ids):
            line = line_of(element)
            self._source.note("annotation of a token that is not there was left out.", [line])
        return places

    def _fields(self) -> list[dict[str, str]]:
        fields = [{"ID": token.get("ID", "")} for token in self._tokens]
        for layer, name in _VALUES.items():
            for item in self._corpus.iterfind(f"{{*}}{layer}/*"):
                value = _features(item) if name == "feats" else collapsed(item.text)
                for at in self._named(item):
                    if fields[at].setdefault(name, value) != value:
                        self._source.note("Of a token's several analyses, the first was kept.")
        return fields

    def _links(self) -> list[Link]:
        return [
            Link(next(iter(each.get("govIDs", "").split()), "0"), id, each.get("func", ""))
            for each in self._corpus.iterfind("{*}depparsing/{*}parse/{*}dependency")
            for id in each.get("depIDs", "").split()
        ]

    def _marks(self) -> dict[str, Marks]:
        regions: dict[str, list[_Region]] = {ENTITY: [], PARAGRAPH: [], CONSTITUENT: []}
        for entity in self._corpus.iterfind("{*}namedEntities/{*}entity"):
            if places := self._named(entity):
                regions[ENTITY].append((min(places), max(places), {TYPE: entity.get("class", "")}))
        for span in self._corpus.iterfind("{*}textstructure/{*}textspan[@type='paragraph']"):
            if len(edges := self._named(span, "start") + self._named(span, "end")) == 2:
                regions[PARAGRAPH].append((min(edges), max(edges), {}))
        for top in self._corpus.iterfind("{*}parsing/{*}parse/{*}constituent"):
            self._constituent(top, regions[CONSTITUENT])
        marks: dict[str, Marks] = {}
        for name, found in regions.items():
            if found := sorted(found, key=lambda region: (region[0], -region[1])):
                firsts, lasts, fields = zip(*found, strict=True)
                records = Texts.of(map(record_of, fields))
                marks |= paired_marks(name, np.array(firsts), np.array(lasts), records)
        return marks

    def _constituent(self, element: Element, found: list[_Region]) -> list[int]:
        """Its first and last token. A word's own node only repeats its tag."""
        at, children = len(found), element.findall("{*}constituent")
        places = self._named(element)
        for child in children:
            places += self._constituent(child, found)
        if places and (children or len(places) > 1):
            fields = dict.fromkeys(("label", "category"), element.get("cat", ""))
            found.insert(at, (min(places), max(places), fields))
        return [min(places), max(places)] if places else []


def _features(analysis: Element) -> str:
    pairs = ((each.get("name"), collapsed(each.text)) for each in analysis.iterfind(".//{*}f"))
    return "|".join(f"{name}={value}" for name, value in pairs if value)


def _gaps(words: list[str], text: str) -> list[Gap]:
    """What follows each word in the text. Where that cannot be told, it is a space."""
    gaps, end, reach = [], 0, 0
    for word in words:
        while text[end : end + 1].isspace():
            end += 1
        at = text.find(word, end, end + len(word) + reach)
        # After a word that the tokeniser has respelled, the next may be further on.
        end, reach = (at + len(word), 0) if at >= 0 else (end, min(reach + len(word) + 5, _REACH))
        gaps.append(Gap.GLUE if at >= 0 and text[end : end + 1].strip() else Gap.WHITE_SPACE)
    return gaps
