"""The columns of the CoNLL shared tasks that came before CoNLL-U."""
