"""Install the Action's locked dependencies under a folder, once, and print their Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
LOCK = HERE / "action.txt"
LOCKED = ("--quiet", "--require-hashes", "--no-deps", "--only-binary", ":all:")
PIP = (sys.executable, "-I", "-m", "pip", "--disable-pip-version-check", "--no-input")
# These could pull a file of the workspace, or another place to install to, into the install.
FOREIGN = (
    "PIP_CONSTRAINT", "PIP_PREFIX", "PIP_REQUIREMENT", "PIP_TARGET", "PIP_USER", "UV_CONFIG_FILE",
    "UV_CONSTRAINT", "UV_OVERRIDE", "UV_SYSTEM_PYTHON", "PYTHONHOME", "PYTHONPATH",
)  # fmt: skip


def run(*command: str | Path, folder: Path) -> bool:
    env = {name: value for name, value in os.environ.items() if name not in FOREIGN}
    env |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_ROOT_USER_ACTION": "ignore"}
    if mirror := env.get("PIP_INDEX_URL"):
        env.setdefault("UV_DEFAULT_INDEX", mirror)
    return subprocess.run(command, cwd=folder, env=env, stdout=sys.stderr).returncode == 0


def install_with_uv(folder: Path, python: Path) -> bool:
    """Fetching uv first is still several times quicker than leaving it all to pip."""
    wanted = ("--target", folder / "uv", "--requirement", HERE / "installer.txt")
    if not run(*PIP, "install", *LOCKED, "--no-compile", *wanted, folder=folder):
        return False
    uv = next(folder.glob("uv/*/uv.exe" if os.name == "nt" else "uv/bin/uv"))
    options = ("--no-config", "--no-cache", "--python", python, "--requirement", LOCK)
    return run(uv, "pip", "install", *LOCKED, *options, folder=folder)


def install_with_pip(folder: Path, python: Path) -> bool:
    """uv does not read pip's settings, so behind a mirror or a proxy only pip may get through."""
    print("Installing with pip instead.", file=sys.stderr)
    options = ("--no-compile", "--requirement", LOCK)
    return run(*PIP, "--python", python, "install", *LOCKED, *options, folder=folder)


def main() -> None:
    digest = hashlib.sha256(LOCK.read_bytes() + sys.version.encode()).hexdigest()
    folder = Path(sys.argv[1], f"reviewbot-python-{digest[:12]}").resolve()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (finished := folder / "installed").exists():
        venv.create(folder, clear=True, symlinks=os.name != "nt")
        if not (install_with_uv(folder, python) or install_with_pip(folder, python)):
            sys.exit(
                "::error::reviewbot could not install its dependencies. Let the runner reach "
                "PyPI, or set PIP_INDEX_URL to a mirror."
            )
        finished.touch()
    print(python, end="")


if __name__ == "__main__":
    main()
