"""The bundle's entry point."""

import os
import sys

from postil_gui.app import main

# The loader has read this already. Left set, it would force the bundle's libraries on the
# desktop's own programs, such as the dialog that names a missing library.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

sys.exit(main())
