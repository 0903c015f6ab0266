"""What a cell or a heading looks like: running text, a figure, or a name that is known."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from postil.formats.headers import key

MAX_KEY_CHARACTERS = 60

# Headings, in lower case without separators. Content decides where a heading is not listed.
TEXT_HEADINGS = frozenset(
    "text texts fulltext rawtext body selftext content contents message comment comments review "
    "reviewtext reviewbody tweet tweettext post answer answers response responses sentence "
    "sentences utterance transcript article feedback antwort antworten kommentar freitext inhalt "
    "texte réponse commentaire contenu texto respuesta comentario contenido testo risposta "
    "resposta tekst teksti antwoord odpowiedź metin текст ответ отзыв κείμενο نص النص متن טקסט "
    "文本 内容 评论 正文 本文 テキスト 回答 텍스트 내용".split()
)
NAME_HEADINGS = (
    "id docid documentid document doc textid responseid respondentid tweetid postid reviewid "
    "commentid idstr uuid filename file nr no".split()
)
# These may hold phrases, but they describe a text.
ABOUT_HEADINGS = frozenset(
    "title titel titre título titolo headline subject name author authors autor auteur address "
    "location place source url keywords tags category categories label labels".split()
)

FIGURE = re.compile(r"[-+$€£]?\d[\d\s.,:/%+TZ-]*")
# About a word's worth of a script that is written without spaces.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{3}|[\u0e00-\u109f\u1780-\u17ff]{8}")
_LETTER = re.compile(r"[^\W\d_]")
_DATA = re.compile(r"""\s*(\{["']|\[["'{\[\d]|\w{3},? \w+ \w+ [\d ]*\d\d:\d\d)""")


def words_in(cell: str) -> int:
    """Roughly, and only at its start. Dates, lists and the like have none."""
    start = cell[:1000]
    if " " not in start and start.isascii():
        return int(bool(_LETTER.search(start)))
    if _DATA.match(start):
        return 0
    return max(
        sum(1 for part in start.split() if _LETTER.search(part)), len(_UNSPACED.findall(start))
    )


def share_of_phrases(column: Sequence[str], words: int = 3) -> float:
    """Among the cells that are not empty."""
    filled = [cell for cell in column if cell]
    return sum(words_in(cell) >= words for cell in filled) / max(len(filled), 1)


def is_text_heading(heading: str) -> bool:
    """For a nested field such as `data.text`, its last part counts."""
    return key(heading.rpartition(".")[2]) in TEXT_HEADINGS or key(heading) in TEXT_HEADINGS


def metadata_key(heading: str, number: int, taken: Collection[str]) -> str:
    """A key that a query can name without quotes: `Age group` gives `age_group`."""
    heading = unicodedata.normalize("NFC", heading.lower())
    letters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in heading)
    wanted = "_".join("".join(letters).split())[:MAX_KEY_CHARACTERS].rstrip("_")
    name = wanted = wanted or f"column{number}"
    repeat = 1
    while name in taken:
        repeat += 1
        name = f"{wanted}_{repeat}"
    return name
