"""package-lock.json and npm-shrinkwrap.json, and the notation that yarn and pnpm share."""

import json
from collections.abc import Iterator
from typing import Any

from reviewbot.syntax.locks.package import Hash, Package, string, table


def read_npm(text: str) -> Iterator[Package]:
    lock = table(json.loads(text))
    if not lock.keys() & {"lockfileVersion", "packages", "dependencies"}:
        raise ValueError("not a lock file")
    for path, entry in table(lock.get("packages")).items():
        if path:  # the project itself has none
            yield _package(path.rpartition("node_modules/")[2], table(entry))
    # Version 2 has both sections. npm 6 installs from this one, so a change to it alone matters.
    yield from _nested(table(lock.get("dependencies")), beside_packages="packages" in lock)


def _nested(dependencies: dict[str, Any], beside_packages: bool) -> Iterator[Package]:
    for name, value in dependencies.items():
        entry = table(value)
        version = string(entry, "version")
        if version.startswith("npm:"):
            real_name, version = split_name(version.removeprefix("npm:"))
            entry = entry | {"name": real_name, "version": version}
        if not (beside_packages and ":" in version):  # a link or a URL, spelled another way there
            yield _package(name, entry)
        yield from _nested(table(entry.get("dependencies")), beside_packages)


def _package(name: str, entry: dict[str, Any]) -> Package:
    version, real_name = string(entry, "version"), string(entry, "name") or name
    sources = tarball_source(string(entry, "resolved"), name, version)
    if not sources and real_name != name and entry.get("integrity"):
        sources = (f"npm:{real_name}",)
    return Package(name, version, sources, integrity_hashes(string(entry, "integrity")))


def split_name(spec: str) -> tuple[str, str]:
    """Split `@scope/name@rest` at the `@` that ends the name."""
    name, _, rest = spec[1:].partition("@")
    return spec[:1] + name, rest


def tarball_source(url: str, name: str, version: str) -> tuple[str, ...]:
    """Return the registry if the URL is its usual one for this very package, else all of it."""
    usual = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
    return (url.removesuffix(usual),) if url else ()


def integrity_hashes(integrity: str) -> tuple[Hash, ...]:
    return tuple((digest.partition("-")[0], digest) for digest in integrity.split())
