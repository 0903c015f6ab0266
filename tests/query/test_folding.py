"""A plain search finds what the reader sees, and nothing else."""

import random
import sys
import unicodedata
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from postil.index.folding import fold
from postil.index.vocabulary import Vocabulary
from tests.corpora import spans


def found(corpus, typed, **options):
    words = corpus.view().snapshot.texts

    return [
        " ".join(words("word", np.arange(*span))) for span in spans(corpus.search(typed, **options))
    ]


@pytest.mark.parametrize(
    ("typed", "hits", "others"),
    [
        ("lighthouse", "light\xadhouse light\u200bhouse \ufeffLighthouse\u200e", "light-house"),
        ("light\xadhouse", "lighthouse", "light"),
        ("office", "oﬃce ofﬁce ＯＦＦＩＣＥ", "ofice"),
        ("of*ce", "oﬃce of\xadfence", "off"),
        ("waſſer", "Wasser", "waser"),
        ("café", "cafe\u0301 CAFÉ cafe\xad\u0301", "cafe cafè"),
        ("STRASSE", "Straße strasse STRAẞE", "Strase"),
        ("Maße", "maße MASSE", "Masse"),
        ("stra?e", "Straße", "Strasse"),
        ("*ße", "Straße STRASSE", "Masse"),
        ("ince", "İnce ince İNCE I\u0307nce", "ınce"),
        ("ışık", "Işık IŞIK", "işik"),
        ("kır", "Kır KIR", "kir KİR"),
        ("k?r*", "kır KİR", "kr"),
        ("kir*", "kirli", "kırmızı"),
        ("οδός", "Οδός οδόσ ΟΔΟΣ", "οδος όδος"),
        ("ΟΔΟΣ", "οδός οδος", "οδό"),
        ("ή", "Ή", "Η η"),
        ("o'clock", "o’clock oʼclock o´clock O'clock", "oclock"),
        ("e-mail", "e‑mail e‐mail", "e–mail email"),
        ("ガス", "ｶﾞｽ カ\u3099ス", "カス がす"),
        ("102", "１０２", "10² ①02"),
        ("كتاب", "كتـــاب کتاب ﻛﺘﺎﺏ كِتَاب", "كاتب"),
        ("كَتَبَ", "كَتَبَ", "كُتُب كتب"),
        ("على", "على", "علي"),
        ("میخواهم", "می\u200cخواهم", "خواهم"),
        ("שלום", "שָׁלוֹם", "שלם"),
        ("coeur", "cœur CŒUR coeur", "cour"),
        ("احمد", "أحمد احمد", "حمد"),
        ("إن", "إن إِنَّ", "أن آن"),
        ("2020", "٢٠٢٠ ۲۰۲۰ २०२० 2020", "٢٠٢١"),
        ("elle", "Elle -elle -t-elle", "belle -elles"),
        ("şi", "și", "si"),
        ("की", "की", "कि क ी"),
        ("\u200b", "\u200b", "\xad"),
        ('"Straße"', "Straße", "STRASSE Stra\xadße"),
        ('"fish"%c', "FISH", "ﬁsh"),
    ],
)
def test_spellings(corpus_of, typed, hits, others):
    assert found(corpus_of(d=f"{hits} . {others}"), typed) == hits.split(" ")


def test_a_turkish_name_is_found_before_its_suffix(corpus_of):
    corpus = corpus_of(tr="ılık Ankara’nın Ankara Ankaralı İzmir'de", en="Ankara's")
    corpus.set_metadata("tr", {"language": "tr"})
    assert found(corpus, "ankara") == ["Ankara’nın", "Ankara"]
    assert found(corpus, "Ankaralı İzmir") == ["Ankaralı İzmir'de"]
    assert found(corpus, "Ankara'nın") == ["Ankara’nın"]


def test_capital_i_is_dotless_only_in_turkish_documents(corpus_of):
    corpus = corpus_of(tr="kır KIR kir KİR", fr="KIR kir")
    corpus.set_metadata("tr", {"language": "Turkish"})
    assert corpus.search("kir").starts.tolist() == [2, 3, 4, 5]
    assert corpus.search("KIR").starts.tolist() == [0, 1, 4, 5]


@pytest.mark.parametrize(
    ("typed", "splits"),
    [
        ("l'homme", ["l'homme", "L’ homme", "l ' homme", "l 'homme"]),
        ("l'h*", ["l'homme", "L’ homme", "l ' heure"]),
        ("real-t*", ["real-time", "real - time"]),
        ("dit elle", ["dit -elle", "dit elle"]),
        ("dell’acqua", ["dell' acqua", "dell’acqua"]),
        ("don't", ["do n’t", "don 't", "don ’ t", "DON'T"]),
        ("z.B.", ["z.B.", "z. B.", "z . B .", "z.B ."]),
        ("06:15", ["06:15", "06 : 15", "０６：１５"]),
        ("the sea", ["the \u200b sea", "the sea"]),
        ("北京大学的学生", ["北京大学 的 学生", "北 京 大 学 的 学 生", "北京 大学的 学生"]),
        ("มหาวิทยาลัยเชียงใหม่", ["มหาวิทยาลัย เชียงใหม่", "มหา วิทยาลัยเชียงใหม่", "มหา วิทยา ลัย เชียง ใหม่"]),
        ("ភាសាខ្មែរ", ["ភាសា ខ្មែរ", "ភាសាខ្មែរ"]),
        ("iPhoneを買う", ["iPhone を 買う", "iPhoneを 買 う"]),
    ],
)
def test_however_it_was_split(corpus_of, typed, splits):
    assert found(corpus_of(d=" ; ".join(splits)), typed) == splits


def test_a_long_phrase_without_spaces_is_found_in_any_segmentation(corpus_of):
    phrase, chance, splits = (
        "今天下午我们一起去图书馆看书然后回家吃晚饭再做作业" * 2,
        random.Random(1),
        [],
    )
    for _ in range(40):
        cuts = [0, *sorted(chance.sample(range(1, len(phrase)), 28)), len(phrase)]
        splits.append(" ".join(phrase[a:b] for a, b in pairwise(cuts)))
    corpus = corpus_of(d=" 。\n".join(splits))
    assert found(corpus, phrase) == found(corpus, phrase, strategy="standard") == splits


def test_only_what_is_no_word_of_the_corpus_may_end_inside_a_token(corpus_of):
    corpus = corpus_of(d="東京都 に 住んでいる 。 京都 に 住む")
    assert found(corpus, "京都") == ["京都"]
    assert found(corpus, "に住んで") == ["に 住んでいる"]
    assert found(corpus, "東京") == ["東京都"]
    assert found(corpus, "大阪") == []


def test_a_word_is_parted_only_where_no_space_is_written(new_corpus, write):
    tokens = "gon+ na , gon na , 10+ km , 10 km , و+ كتب , و كتب , وكتب , a part".split()
    rows = (
        f"{n}\t{t.rstrip('+')}" + "\t_" * 7 + ("\tSpaceAfter=No\n" if "+" in t else "\t_\n")
        for n, t in enumerate(tokens, 1)
    )
    corpus = new_corpus(write("a.conllu", "".join(rows) + "\n"))
    assert spans(corpus.search("gonna")) == [(0, 2)]
    assert spans(corpus.search("10km")) == [(6, 8)]
    assert spans(corpus.search("وكتب")) == [(12, 14), (18, 19)]
    assert spans(corpus.search("apart")) == []


def test_a_lexicon_and_a_typed_word_fold_alike():
    characters = map(chr, range(1, sys.maxunicode))
    words = [
        f"a{c}b" for c in characters if unicodedata.category(c) not in ("Cn", "Co", "Cs", "Lo")
    ]
    assert Vocabulary(pl.Series(words)).folded().to_list() == [fold(word) for word in words]
