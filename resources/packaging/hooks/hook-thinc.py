"""Thinc reads its GPU kernels when it is imported. spaCy's hook lists its modules."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("thinc", includes=["backends/*.cu"])
