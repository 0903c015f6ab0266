import pytest

from tests.public.data import TABLES, shared


@pytest.fixture
def papers(new_corpus):
    return new_corpus(*(shared("papers") / name for name in TABLES))
