"""The GitHub Action. Inputs arrive as INPUT_* variables; docs/action.md lists them."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # `python -I` keeps the workspace off the module path, and this folder with it.
    sys.path.append(str(Path(__file__).resolve().parent))

    from reviewbot.action.main import main

    sys.exit(main())
