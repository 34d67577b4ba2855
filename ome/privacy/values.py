"""Telling a secret from what else stands where secrets go: placeholders, code and names."""

import re
from itertools import pairwise

from ome.privacy.rules import one_of

_PLACEHOLDER = re.compile(
    r"^[$%<{\[(*~/=]|^\.{1,2}/|^[!@#]\{|^@\w+@?$|^\\[\"$]|^[A-Za-z]:[\\/]|\.\.\.|…|(.)\1{5}|<\w+>"
    r"|\$\{|^_*[A-Z]+\d?(?:_[A-Z0-9]+)*_*$"
    r"|(?i:your|example|placeholder|change[-_]?(?:me|it)|replace[-_]?me|redacted|dummy|x{4})"
)
_CODE = re.compile(
    r"[A-Za-z_][\w.:]*[(\[<].*|[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?|\w+://.*|--?[a-z].*"
    r"|[\w./-]+\.(?:txt|json|ya?ml|pem|key|p12|env|py|[jt]s|sh|md|conf|gpg)"
)
_TECHNOLOGY = re.compile(
    one_of("""
        argon sha md pbkdf bcrypt scrypt blake chacha poly curve secp crc base utf latin cp aes rsa
        [hrep]s ed x oauth u?int float bigint n?varchar char bytes v python py node java jdk php
        ruby net pkcs tls tlsv ssl wpa fido ntlmv krb arm armv amd aarch win windows ubuntu debian
        rhel centos alpine mysql postgres pg psycopg sqlite urllib boto jinja route http ipv iso
        rfc pep cve ora ts es log4j html office keepass ansi cuda gcc clang android ios libssl
        error errno line step
    """)
    + r"-?\d[\d.]*(?:[a-z]{1,2}\d?|[-_][\w-]{1,20})?|scram-sha-\d+|\d+-?[a-z]{1,10}",
    re.IGNORECASE,
)
_MEANS_NO_VALUE = re.compile(
    r"(?:my|the|some|new|old|db|test|fake)?[-_ ]?(?:pass(?:word|wd)?|pwd?|secret|token)\d?"
    r"|none|null|nil|true|false|string|required|optional|undefined|hidden|masked|filtered"
    r"|(?:current|new)-password|(?:enter|confirm|invalid|wrong|incorrect|forgot) .*",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"_*[a-z]+\d?(?:[_-][a-z]+\d?)+(?:_\d)?|[a-z]+(?:[A-Z][a-z]{2,})+\d?")
_NAME_WITH_DIGIT = re.compile(
    r"\d[A-Z][A-Za-z]+|\w+(?:-[A-Z\d]+){2,}|[a-z\d_-]+[-_][a-z]{3,}"
    r"|(?:[A-Z][a-z]*){1,6}\d(?:[A-Z][a-z]{2,}){1,6}|[\w.-]+@[\w-]+\.[\w.]+|[a-z]+=\d+"
)
_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+|\d+)\d{0,4}")
_LETTER_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_UNSPEAKABLE = re.compile(r"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvx][^aeiouytpcm]|[^aeioubdn]j")


def is_value(value: str) -> bool:
    """Neither a placeholder nor code that fetches the value."""
    stand_ins = (_CODE, _TECHNOLOGY, _MEANS_NO_VALUE)
    return not (_PLACEHOLDER.search(value) or any(p.fullmatch(value) for p in stand_ins))


def is_literal(value: str) -> bool:
    """A value that could not be a variable such as `eos_token2`, though it has no quotes."""
    return is_value(value) and not _IDENTIFIER.fullmatch(value)


def is_password(value: str) -> bool:
    """More than a plain word or name."""
    marked = re.search(r"[\d@#$%^&+]|[!*]\w", value) and re.search(r"[A-Za-z]|\d{6}", value)
    return len(value) >= 6 and bool(marked) and is_literal(value)


def is_password_in_prose(value: str) -> bool:
    """Here the next word is often just a name with a digit in it, such as e2e-tests."""
    return is_password(value) and not _NAME_WITH_DIGIT.fullmatch(value) and not value.isdigit()


def is_random(value: str) -> bool:
    """Generated text switches between digits, capitals and small letters far more than words."""
    classes = [(char.isdigit(), char.isupper()) for char in value if char.isalnum()]
    switches = sum(one != other for one, other in pairwise(classes))
    needed = 0.18 if re.search(r"\d", value) else 0.38
    made_up = _is_name(value) or re.search(r"(?i)x{6}|your|example", value)
    return switches >= needed * len(classes) > 0 and not made_up


def is_opaque(value: str) -> bool:
    return len(value) >= 16 and is_random(value) and not _CODE.fullmatch(value)


def is_gibberish(value: str) -> bool:
    """Random enough to stand out with no word like "token" beside it. Hashes do not count."""
    parts = [part for part in re.findall(r"[A-Za-z\d]{11,}", value) if re.search("[g-zG-Z]", part)]
    joined = "".join(parts)
    return len(joined) >= 16 and is_random(joined) and _share_of_words(joined) < 0.5


def _is_name(value: str) -> bool:
    parts = re.split(r"[-_./]", value)
    joined = len(parts) > 2 and all(len(part) < 4 or _WORD.fullmatch(part) for part in parts)
    return joined or sum(map(len, re.findall(r"[A-Z][a-z]{3,}", value))) > 0.7 * len(value)


def _share_of_words(value: str) -> float:
    runs = _LETTER_RUN.findall(value)
    spoken = [run for run in runs if len(run) >= 3 and not _UNSPEAKABLE.search(run)]
    return sum(map(len, spoken)) / len(value)
