"""How well raw text is split: `python tests/benchmarks/languages/splitting.py FOLDER`.

Each CoNLL-U file of the folder becomes raw text, with five sentences to a paragraph, and is
imported with no option. A token or a sentence is right if both its edges are. Tokens are those that
are written, so French "du" is one. Only the public interface is used, so any release can be scored.
"""

import sys
import tempfile
from itertools import accumulate, batched, groupby, pairwise
from pathlib import Path

import postil


def written_sentences(path):
    """For each sentence, its written tokens, each with the space after it."""
    for block in path.read_text("utf-8").split("\n\n"):
        tokens, covered = [], 0
        for line in block.split("\n"):
            cells = line.split("\t")
            if len(cells) < 10 or line.startswith("#") or "." in cells[0]:
                continue
            if int(last := cells[0].rpartition("-")[2]) > covered:
                tokens.append(cells[1] + ("" if "SpaceAfter=No" in cells[9] else " "))
                covered = int(last)
        if tokens:
            yield tokens


def f1(found, right):
    ours, theirs = (
        set(pairwise(accumulate((len("".join(each.split())) for each in parts), initial=0)))
        for parts in (found, right)
    )
    return 200 * len(ours & theirs) / (len(ours) + len(theirs))


def score(path, folder):
    gold = list(written_sentences(path))
    sentences = ["".join(tokens) for tokens in gold]
    raw = folder / f"{path.stem}.txt"
    raw.write_text("\n\n".join(map("".join, batched(sentences, 5, strict=False))), "utf-8")
    with postil.open(folder / f"{path.stem}.postil", create=True) as corpus:
        corpus.import_files([raw])
        rows = corpus.tokens().select("sid", "word").rows()
        language = corpus.documents().to_dicts()[0].get("language", "")
    found = ["".join(word for _, word in own) for _, own in groupby(rows, lambda row: row[0])]
    tokens = f1([word for _, word in rows], [token for each in gold for token in each])
    return language, tokens, f1(found, sentences)


def main():
    print("| Treebank | Detected | Tokens | Sentences |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(Path(sys.argv[1]).glob("*.conllu")):
            language, tokens, sentences = score(path, Path(scratch))
            print(f"| {path.stem} | {language} | {tokens:.2f} | {sentences:.1f} |", flush=True)


if __name__ == "__main__":
    main()
