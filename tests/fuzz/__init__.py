"""Coverage-guided fuzzers, run by hand. They need `uv pip install atheris`."""
