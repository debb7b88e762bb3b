"""python_folder.py PREFIX: prints where packages belong under a prefix, which is where this Python looks if it does."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1]).resolve()
folders = [Path(folder).resolve() for folder in site.getsitepackages()]
own = [folder.relative_to(prefix) for folder in folders if folder.parent.parent.parent == prefix]
print(own[0] if own else f"lib/python{sysconfig.get_python_version()}/site-packages", end="")
