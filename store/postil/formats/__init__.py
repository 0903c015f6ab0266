"""One module a file format. Each reads into batches, and most write from them."""
