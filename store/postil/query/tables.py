"""Tokens and documents as Polars tables."""

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.query.engine.catalogue import Catalogue
from postil.storage.snapshot import Snapshot


def address_table(snapshot: Snapshot, positions: Ints) -> pl.DataFrame:
    """Where tokens are, as people cite them."""
    return pl.DataFrame(
        {
            "document": Catalogue.of(snapshot).field("document").texts(positions),
            "sid": snapshot.sids.take(snapshot.sentences_at(positions)).astype(np.int64),
            "tid": snapshot.tids.take(positions).astype(np.int64),
        }
    )


def token_table(snapshot: Snapshot, rows: slice) -> pl.DataFrame:
    positions = np.arange(*rows.indices(len(snapshot)))
    catalogue = Catalogue.of(snapshot)
    columns = [catalogue.field(name).texts(positions).alias(name) for name in snapshot.attributes]
    return address_table(snapshot, positions).hstack(columns)


def document_table(snapshot: Snapshot) -> pl.DataFrame:
    documents = snapshot.documents
    table = pl.DataFrame(
        {
            "document": pl.Series(documents.names, dtype=pl.String),
            "start": documents.token_bounds[:-1],
            "tokens": np.diff(documents.token_bounds),
            "sentences": np.diff(documents.sentence_bounds),
        }
    )
    return table.hstack(
        [
            pl.Series(f"doc.{key}" if key in table else key, values, pl.String)
            for key, values in documents.metadata.items()
        ]
    )
