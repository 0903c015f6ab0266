"""The way to the store: a second process does all reading, counting and writing.

The window sends it functions with their arguments, and gets their results back. Those functions
are in modules named `in_engine`, which import no Qt, and the store only lazily.
"""
