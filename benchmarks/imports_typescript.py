"""Compare JavaScript and TypeScript import edges with those of TypeScript's parser and resolver.

Usage: NODE_PATH=DIR/node_modules python benchmarks/imports_typescript.py REPO FOLDER

REPO is a clean checkout, and DIR is where `npm install typescript@5` was run.
"""

import json
import subprocess
import sys
from pathlib import Path

from links_support import compare, edges, priced

ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


def main(folder: str, sources: str) -> None:
    repo = Path(folder).resolve()
    report = priced(repo, [sources])
    report["targets"] = [file for file in report["targets"] if file["path"].endswith(ENDINGS)]
    files = [file["path"] for file in report["targets"]]
    script = Path(__file__).resolve().with_suffix(".cjs")
    answer = subprocess.check_output(["node", script], cwd=repo, input=json.dumps(files).encode())
    theirs = {(source, target) for source, target in json.loads(answer)}
    print(f"{len(files)} files")
    compare("all edges", edges(report), theirs, "TypeScript")
    # TypeScript leaves style sheets and images to a bundler.
    modules = {edge for edge in edges(report) if edge[1].endswith((*ENDINGS, ".json"))}
    compare("edges to code and JSON", modules, theirs, "TypeScript")


if __name__ == "__main__":
    main(*sys.argv[1:])
