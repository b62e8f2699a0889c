"""package-lock.json and npm-shrinkwrap.json, and the notation that yarn and pnpm share."""

import json
from collections.abc import Iterator
from typing import Any

from reviewbot.syntax.locks.package import Hash, Package, string, table, usual_sources


def read_npm(text: str) -> list[Package]:
    lock = table(json.loads(text))
    if not lock.keys() & {"lockfileVersion", "packages", "dependencies"}:
        raise ValueError("not a lock file")
    paths = table(lock.get("packages")).items()
    packages = [_package(p.rpartition("node_modules/")[2], table(e)) for p, e in paths if p]
    # Version 2 has both sections. npm 6 installs from this one, so a change to it alone matters.
    packages += _nested(table(lock.get("dependencies")), beside_packages="packages" in lock)
    # npm leaves `resolved` out now and then, and means the registry.
    registry = usual_sources(packages)
    return [package._replace(sources=package.sources or registry) for package in packages]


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
