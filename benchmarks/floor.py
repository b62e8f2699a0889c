"""The least that counting a change can take from Python: floor.py REPOSITORY BASE HEAD."""

import subprocess
import sys

import tiktoken


def git(*args: str, stdin: bytes = b"") -> bytes:
    return subprocess.check_output(["git", "-C", sys.argv[1], *args], input=stdin)


def main() -> None:
    listing = git("diff", "--raw", "--no-abbrev", "--diff-filter=d", *sys.argv[2:]).splitlines()
    files = git("cat-file", "--batch", stdin=b"\n".join(row.split()[3] for row in listing))
    encode = tiktoken.get_encoding("cl100k_base").encode_ordinary
    for content in (files, git("diff", *sys.argv[2:])):
        print(len(encode(content.decode(errors="replace"))))


if __name__ == "__main__":
    main()
