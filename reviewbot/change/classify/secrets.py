"""Which files are withheld whole, since they exist to hold secrets. Any other is masked."""

import re

from reviewbot.change.classify import names, translations
from reviewbot.change.classify.secret_text import (
    has_loose_values,
    holds_credential,
    is_literal,
    settings_in,
)

_BACKUP = re.compile(r"(\.(bak|backup|old|orig|save)|~)$")
_PLACEHOLDER = re.compile(
    r"[._-](example|sample|template|dist|defaults?)(\.|$)|^(example|sample)\."
)
# Files that exist to hold a secret.
_VAULT = re.compile(
    r"\.env(rc)?([._-].*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfstate)"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.(pgpass|htpasswd|git-credentials|vault-token)"
    r"|\.dev\.vars(\..*)?|credentials"
)
# What loads an .env file, describes it or is its template.
_NO_VAULT = frozenset({"js", "cjs", "mjs", "ts", "py", "php", "rb", "md", "j2", "erb", "tpl"})
# Files that are named for secrets, and are sometimes only about them.
_SUSPECT = re.compile(
    r"((credentials|secrets?)(\..*)?|client_secret.*)\.(json|ya?ml|toml|tfvars)"
    r"|service[_-]account.*\.json"
)
# Tools' settings, in which a login leaves its token.
_LOGIN = re.compile(
    r"(^|/)(\.(npmrc|yarnrc(\.yml)?|pypirc|dockercfg|dockerconfigjson|s3cfg|boto|my\.cnf|gitconfig"
    r"|terraformrc|databrickscfg|sentryclirc|gemrc)|\.?(kube|aws|bundle)/config|\.?docker/config\.json"
    r"|[^/]*kubeconfig[^/]*|auth\.(json|toml)|nuget\.config|pip\.(conf|ini)|rclone\.conf|bunfig\.toml"
    r"|\.m2/settings\.xml|(gradle|sentry|key|keystore)\.properties|gh/hosts\.yml|[^/]*\.tfvars(\.json)?"
    r"|(service[_-]account[^/]*|[^/]*secrets?)\.ya?ml)$"
)
_LOGIN_TEXT = re.compile(
    r'\n(//\S+:_authToken ?=|[ \t{]*"auths" ?:| *client-key-data:|kind: Config\b|current-context:'
    r"|aws_secret_access_key ?=)"
)
_KEY_FILE = re.compile(r"[\s\ufeff]*(-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-)")
_PUBLIC_PEM = re.compile(r"-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)")
_KUBERNETES_SECRET = re.compile(r"^kind: *[\"']?Secret\b", re.MULTILINE)
_KUBERNETES_DATA = re.compile(r"^(?:data|stringData):(.*(?:\n(?:[ \t#{].*|\r?$))*)", re.MULTILINE)
_DESCRIBES = re.compile(r'^(openapi|sops):|"\$schema" ?:', re.MULTILINE)
_WORDLESS = re.compile(r"(?=.*\d)[!-~]{8,}")


def is_secret(path: str, text: str) -> bool:
    """Return whether a file may hold a secret. With no text, whether its name alone says so."""
    path = _BACKUP.sub("", path.rstrip())
    name, ending = names.file_name(path), names.suffix(path)
    is_stand_in = _PLACEHOLDER.search(name) is not None
    if _VAULT.fullmatch(name) and not is_stand_in and ending not in _NO_VAULT:
        is_public = "PRIVATE" not in text and _PUBLIC_PEM.search(text)
        return not (is_public and ending == "pem")
    if names.is_program(path):
        return False
    if _KEY_FILE.match(text):
        return True
    if is_stand_in or ending in names.SOURCE_SUFFIXES or ending in names.DOC_SUFFIXES:
        return False
    return bool(text) and _are_secret_settings(path, text)


def _are_secret_settings(path: str, text: str) -> bool:
    lines = f"\n{text}"  # in a large lock file, a line feed is found far faster than `^`
    if _LOGIN_TEXT.search(lines) and holds_credential(text):
        return True
    if "\napiVersion:" in lines:  # any other object only refers to secrets
        return _is_kubernetes_secret(text)
    if _SUSPECT.fullmatch(names.file_name(path)):
        return not _is_only_about_secrets(path, text)
    is_login = _LOGIN.search(path.lower()) and not translations.language_of(path)
    return bool(is_login) and holds_credential(text)


def _is_kubernetes_secret(text: str) -> bool:
    secrets = filter(_KUBERNETES_SECRET.search, text.split("\n---"))
    blocks = (block for document in secrets for block in _KUBERNETES_DATA.findall(document))
    return any(is_literal(value) for block in blocks for _, value in settings_in(block))


def _is_only_about_secrets(path: str, text: str) -> bool:
    """Return whether the text is a schema, encrypted values, messages or only references."""
    literals = [value for _, value in settings_in(text) if is_literal(value)]
    if _DESCRIBES.search(text):
        return not holds_credential(text)
    if has_loose_values(text) and not translations.language_of(path):
        return False
    if not literals:
        return True
    if any(map(_WORDLESS.fullmatch, literals)):
        return False
    is_prose = 2 * sum(" " in value for value in literals) > len(literals)
    return bool(translations.language_of(path)) or (is_prose and not holds_credential(text))
