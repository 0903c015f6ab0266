"""The bundle's entry point."""

import os
import sys

from postil_gui.engine.client import COMMAND, Engine
lazy from postil_gui.app import main
lazy from postil_gui.engine.server import serve

if sys.argv[1:] == ["--engine"]:
    serve()

# On Windows and macOS the program is this script, and cannot be told to run another module.
engine = Engine([sys.executable, "--engine"] if hasattr(sys, "frozen") else COMMAND)

# The loader has read this already, and so has the engine. Left set, it would force the bundle's
# libraries on the desktop's own programs, such as the dialog that names a missing library.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

sys.exit(main(engine))
