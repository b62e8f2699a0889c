"""yarn.lock: classic's own format and berry's YAML, which are laid out alike."""

import re
from collections.abc import Iterator

from reviewbot.syntax.locks.npm import integrity_hashes, split_name, tarball_source
from reviewbot.syntax.locks.package import Package

_COMMENT = re.compile(r"^#.*", re.MULTILINE)
_ENTRY_START = re.compile(r"\n(?=[^\s:])")
_FIELD = re.compile(r'\n  "?(version|resolved|resolution|integrity|checksum)"?:? +(.*)')
_SHA1 = re.compile(r"(.*\.tgz)#([0-9a-f]{40})")


def read_yarn(text: str) -> Iterator[Package]:
    for entry in filter(str.strip, _ENTRY_START.split(_COMMENT.sub("", text))):
        header = entry.partition("\n")[0].rstrip()
        fields = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(entry)}
        if "version" not in fields or not (header.endswith(":") or header.startswith("? ")):
            raise ValueError("expected a package")
        if header != "__metadata:":
            name = split_name(header.lstrip("? \"'"))[0].rstrip('":')
            yield (_berry if "resolution" in fields else _classic)(name, fields)


def _classic(name: str, fields: dict[str, str]) -> Package:
    url, hashes = fields.get("resolved", ""), integrity_hashes(fields.get("integrity", ""))
    if fragment := _SHA1.fullmatch(url):
        url, hashes = fragment[1], (*hashes, ("tarball", fragment[2]))
    return Package(name, fields["version"], tarball_source(url, name, fields["version"]), hashes)


def _berry(name: str, fields: dict[str, str]) -> Package:
    version, resolution = fields["version"], fields["resolution"]
    sources = () if resolution == f"{name}@npm:{version}" else (resolution,)
    checksum = fields.get("checksum")
    # A patched copy stands beside the plain one, with a checksum of its own.
    of = "patched" if "@patch:" in resolution else "checksum"
    return Package(name, version, sources, ((of, checksum),) if checksum else ())
