"""All of spaCy but its tests: a user's pipeline may name any language or architecture."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

hiddenimports = [
    module
    for package in ("spacy", "spacy_legacy", "thinc")
    for module in collect_submodules(package, lambda name: "tests" not in name.split("."))
]
datas = [
    *collect_data_files(
        "spacy", includes=["**/*.cfg", "**/*.yml", "**/*.jinja"], excludes=["tests"]
    ),
    # Statistics run these files without importing spaCy.
    *collect_data_files("spacy", include_py_files=True, includes=["lang/*/stop_words.py"]),
    # Older architectures are found through its entry points.
    *copy_metadata("spacy_legacy"),
]
