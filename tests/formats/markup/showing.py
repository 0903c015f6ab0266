"""What a corpus holds, in forms that are short to compare."""

from postil.text.prose import read_prose


def tei(body, header="<title>T</title>", root=""):
    return (
        f'<?xml version="1.0"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0"{root}>\n'
        f"<teiHeader>{header}</teiHeader>\n<text><body>{body}</body></text></TEI>\n"
    )


def prose(corpus):
    return str(read_prose(corpus.file.snapshot(), 0, len(corpus)))


def words(corpus):
    return " ".join(corpus.tokens()["word"])


def regions(corpus, name, *fields):
    tokens = corpus.tokens()["word"].to_list()
    rows = corpus.regions(name).select("start", "end", *fields).rows()
    found = [(" ".join(tokens[start:end]), *rest) for start, end, *rest in rows]
    return found if fields else [text for (text,) in found]


def metadata(corpus, *keys):
    return corpus.documents().select(keys).rows()
