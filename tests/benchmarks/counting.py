"""Word lists and trigrams against the peer; collocates and keywords against DuckDB."""

import duckdb

import postil
from postil.spans import Spans
from tests.benchmarks.harness import compared, heading, side_by_side
from tests.benchmarks.peers import peer

LIKELIHOOD = " + ".join(
    f"CASE WHEN {seen} > 0 THEN {seen} * ln({seen} / ({size} * {share})) ELSE 0 END"
    for seen, size, share in (
        ("a", "n", "((a + b) / (n + m))"),
        ("b", "m", "((a + b) / (n + m))"),
        ("(n - a)", "n", "(1 - (a + b) / (n + m))"),
        ("(m - b)", "m", "(1 - (a + b) / (n + m))"),
    )
)
SCORES = f"2 * ({LIKELIHOOD}) AS ll, log2(greatest(a, 0.5) * m / (greatest(b, 0.5) * n)) AS ratio"
COLLOCATES = f"""
WITH nodes AS (SELECT pos, s FROM t WHERE word = 'the'),
near AS (SELECT DISTINCT pos + d AS pos, s FROM nodes, range(-5, 6) r(d) WHERE d <> 0),
joint AS (SELECT word, count(*) AS a FROM near JOIN t USING (pos, s) GROUP BY word),
cells AS (SELECT word, a, f, f - a AS b, (sum(a) OVER ())::DOUBLE AS n, $size - n AS m
          FROM joint JOIN totals USING (word))
SELECT word, a, 14 + log2(2 * a / (f + (SELECT count(*) FROM nodes))) AS dice,
       log2(a * $size / (f * n)), log2(a ^ 3 * $size / (f * n)), (a - f * n / $size) / sqrt(a), {SCORES}
FROM cells ORDER BY dice DESC"""
KEYWORDS = f"""
WITH cells AS (SELECT word, count(*) FILTER (pos < $half) AS a, count(*) FILTER (pos >= $half) AS b,
                      $half::DOUBLE AS n, ($size - $half)::DOUBLE AS m FROM t GROUP BY word)
SELECT word, a, b, (a / n * 1e6 + 1) / (b / m * 1e6 + 1), {SCORES}
FROM cells ORDER BY sign(a * m - b * n) * ll DESC"""


def run(workload):
    heading("Counting", "Task", "Postil", "Peer", "Ratio", "Target")
    with peer(workload) as other, postil.open(workload.corpus) as corpus, duckdb.connect() as db:
        corpus.warm()
        is_cwb = other.name == "CWB"
        compared(
            f"Word list, against {other.name}",
            *side_by_side(corpus.frequencies, other.word_list, 5),
            2 * is_cwb,
        )
        times = side_by_side(lambda: corpus.ngrams(3, min_count=100), other.trigrams)
        compared(f"Trigrams seen 100 times, against {other.name}", *times, 10 * is_cwb)

        db.execute(
            """CREATE TABLE raw AS SELECT row_number() OVER () - 1 AS pos, hash(id, sid) AS s,
               coalesce(token, '') AS word FROM read_csv(?, delim = '\t', quote = '', all_varchar = true)""",
            [str(workload.table)],
        )
        db.execute(
            "CREATE TABLE t AS SELECT * FROM raw; CREATE TABLE totals AS SELECT word, count(*) AS f FROM t GROUP BY word"
        )
        size = len(corpus)
        half = Spans.of([(0, size // 2)])
        for task, ours, sql, values in (
            (
                "Collocates of `the`",
                lambda: corpus.search('"the"').collocates(),
                COLLOCATES,
                {"size": size},
            ),
            (
                "Keywords, half against half",
                lambda: corpus.keywords(half),
                KEYWORDS,
                {"size": size, "half": size // 2},
            ),
        ):

            def theirs(sql=sql, values=values):
                db.execute(f"CREATE OR REPLACE TEMP TABLE result AS {sql}", values)

            times = side_by_side(ours, theirs, 5)
            assert db.execute("SELECT count(*), sum(a) FROM result").fetchone() == (
                len(ours()),
                ours()["count"].sum(),
            )
            compared(f"{task}, against DuckDB", *times, 2)
