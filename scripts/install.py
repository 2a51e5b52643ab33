"""Make the virtual environment. It is safe to interrupt, and to run twice at once.

python scripts/install.py FOLDER [dev]
"""

import fcntl
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Sensebridge needs Python 3.11 or newer. Try: make PYTHON=python3.11")

folder, extra = Path(sys.argv[1]), "".join(sys.argv[2:])
folder.mkdir(exist_ok=True)
done = folder / f".installed{extra and '-'}{extra}"
inputs = [Path("pyproject.toml"), Path("requirements.lock")]

with (folder / ".install-lock").open("w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    if not done.exists() or any(path.stat().st_mtime > done.stat().st_mtime for path in inputs):
        venv.create(folder, with_pip=True, symlinks=True)
        # pip, not a faster installer, so that the user's mirror and certificate settings hold.
        pip = [folder / "bin" / "python", "-m", "pip", "install", "--disable-pip-version-check"]
        project = f".[{extra}]" if extra else "."
        if subprocess.call([*pip, "--no-compile", "-c", inputs[1], "-e", project]):
            sys.exit("The dependencies could not be installed; pip gives the cause above.")
        done.touch()
