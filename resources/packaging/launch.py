"""The bundle's entry point."""

import sys

from postil_gui.app import main

sys.exit(main())
