"""Compare Python import edges with grimp's.

Usage: python benchmarks/imports_grimp.py REPO PACKAGE_FOLDER

REPO is a clean checkout, and PACKAGE_FOLDER is inside it, such as src/flask.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import grimp
from links_support import compare, edges, priced


def grimp_edges(package: Path, scratch: Path) -> set[tuple[Path, Path]]:
    """Return the edges, by paths that start with the package's name."""
    copy = shutil.copytree(package, scratch / package.name)
    # grimp passes over a subfolder that has no __init__.py, though Python imports from it.
    for file in list(copy.rglob("*.py")):
        (file.parent / "__init__.py").touch()
    sys.path.insert(0, str(scratch))
    graph = grimp.build_graph(package.name, cache_dir=None)

    def file_of(module: str) -> Path:
        stem = Path(*module.split("."))
        return stem / "__init__.py" if (scratch / stem).is_dir() else stem.with_suffix(".py")

    return {
        (file_of(module), file_of(imported))
        for module in graph.modules
        for imported in graph.find_modules_directly_imported_by(module)
    }


def main(repo: str, package: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        found = grimp_edges(Path(repo, package), Path(scratch))
    root = Path(package).parent
    theirs = {((root / source).as_posix(), (root / target).as_posix()) for source, target in found}
    compare("import edges", edges(priced(Path(repo), [f"{package}/**/*.py"])), theirs, "grimp")


if __name__ == "__main__":
    main(*sys.argv[1:])
