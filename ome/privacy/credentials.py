"""Finding credentials: by an issuer's prefix, or by a secret-looking value where secrets go.

Patterns start at a fixed word or a token's edge and repeat within bounds, so time is linear.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple


class Finding(NamedTuple):
    kind: str
    start: int
    end: int


def find_credentials(text: str) -> list[Finding]:
    """In order of position, with overlapping findings merged."""
    merged: list[Finding] = []
    for finding in sorted(_findings(text), key=lambda found: found.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def redact(text: str) -> str:
    pieces, position = [], 0
    for finding in find_credentials(text):
        pieces += [text[position : finding.start], f"[{finding.kind} removed]"]
        position = finding.end
    return "".join([*pieces, text[position:]])


def _findings(text: str) -> Iterator[Finding]:
    for kind, pattern, is_secret in _RULES:
        for found in pattern.finditer(text):
            if is_secret(found["secret"]):
                yield Finding(kind, *found.span("secret"))


_PLACEHOLDER = re.compile(
    r"^[$%<{\[(*~/]|^\.{1,2}/|\.\.\.|…|(.)\1{5}|^[A-Z]+(?:_[A-Z0-9]+)*$"
    r"|(?i:your|example|placeholder|change[-_]?me|redacted|dummy|x{4})"
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+|\w+://.*")
_ALGORITHM = re.compile(
    r"(?i)(?:argon|sha|md|pbkdf|base|utf|aes|rsa|[hre]s|ed|oauth|u?int|v)-?\d+(?:id|-\w{2,9})?"
)
_MEANS_NO_VALUE = re.compile(
    r"(?i)pass(?:word|wd)?|pwd|secret|token|none|null|true|false|string|required|optional"
)
_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+|\d+)\d{0,4}")
_NAME_WITH_DIGIT = re.compile(r"\d[A-Z][A-Za-z]+|\w+(?:-[A-Z\d]+){2,}|[a-z\d_-]+[-_][a-z]{3,}")


def _is_value(value: str) -> bool:
    """Neither a placeholder nor code that fetches the value."""
    stand_ins = (_CODE, _ALGORITHM, _MEANS_NO_VALUE)
    return not (_PLACEHOLDER.search(value) or any(p.fullmatch(value) for p in stand_ins))


def _is_password(value: str) -> bool:
    """More than a plain word or name."""
    marked = re.search(r"[\d@#$%^&+]|[!*]\w", value) and re.search(r"[A-Za-z]|\d{6}", value)
    return len(value) >= 6 and bool(marked) and _is_value(value)


def _is_password_in_prose(value: str) -> bool:
    """Here the next word is often just a name with a digit in it, such as e2e-tests."""
    return _is_password(value) and not _NAME_WITH_DIGIT.fullmatch(value)


def _is_name(value: str) -> bool:
    parts = re.split(r"[-_./]", value)
    joined = len(parts) > 2 and all(len(part) < 4 or _WORD.fullmatch(part) for part in parts)
    return joined or sum(map(len, re.findall(r"[A-Z][a-z]{3,}", value))) > 0.7 * len(value)


def _is_random(value: str) -> bool:
    """Generated text switches between digits, capitals and small letters far more than words."""
    classes = [(char.isdigit(), char.isupper()) for char in value if char.isalnum()]
    switches = sum(one != other for one, other in pairwise(classes))
    needed = 0.18 if re.search(r"\d", value) else 0.38
    made_up = _is_name(value) or re.search(r"(?i)x{6}|your", value)
    return switches >= needed * len(classes) > 0 and not made_up


def _is_opaque(value: str) -> bool:
    return len(value) >= 16 and _is_random(value) and not _CODE.fullmatch(value)


_ISSUED = (
    r"gh[pousr]_|github_pat_|gl[a-z]{2,4}-|[srp]k[-_]|whsec_|xox[a-z]-|xapp-|AIza|ya29\.|GOCSPX-"
    r"|npm_|pypi-|hf_|SG\.|do[opr]_v1_|dckr_pat_|shp[a-z]{2}_|hv[sb]\.|gsk_|xai-|r8_|pplx-|sbp_"
    r"|lin_api_|ntn_|figd_|glsa_|sntry[su]_|PMAK-|ATATT|dapi|nfp_|tskey-|dp\.[a-z]{2}\.|sq0[a-z]{3}-"
)
_PASSWORD = r"(?:pass(?:word|wd|phrase)|(?<![a-z])pwd|_pass|storepass|keypass|密码|口令)"
_SECRET = (
    r"(?:secret|token|credential|(?:api|access|account|auth|private|secret|app)[ _-]?key|密钥|令牌)"
)
_IS = r"""["']?[ \t]{0,3}(?:=>|:=|[=:：])[ \t]{0,3}"""
_BARE = r"""["'`]?(?P<secret>[!#-&(-+\--:<-_a-~]{3,200}(?<![.:)}\]]))"""
_OPAQUE = r"(?P<secret>[\w+/~-][\w+/.~-]{14,2000}[\w+/=-]={0,2})"
_SAYS = (
    r"(?: (?:for|of|on)(?: [\w-]{1,30}){1,4}? (?:is|was|to))?"
    r"(?: is| was| to| now){0,2}[ 是为][ ：:]{0,2}"
)

_RULES: list[tuple[str, re.Pattern[str], Callable[[str], bool]]] = [
    (kind, re.compile(pattern, re.ASCII), is_secret)
    for kind, pattern, is_secret in [
        (
            "private key",
            r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
            r"(?:(?:\s|\\n){1,20}(?:[A-Za-z0-9+/=]{16,}|[\w-]{1,20}: [\w,-]{1,80}))+"
            r"(?:[\w+/=\s\\]{0,24}-----END [A-Z ]{1,40}-----)?)",
            bool,
        ),
        ("AWS access key", r"\b(?P<secret>A[KS]IA[A-Z0-9]{16})\b(?<!EXAMPLE)", bool),
        (
            "GitHub token",
            r"\b(?P<secret>gh[pousr]_(?![xX]{8})[A-Za-z0-9]{30,}|github_pat_(?![xX]{8})\w{40,})",
            bool,
        ),
        ("API token", rf"(?<![\w-])(?P<secret>(?:{_ISSUED})[\w.-]{{19,}}\w)", _is_random),
        ("API token", r"\b(?P<secret>SK[0-9a-f]{32}|\d{8,10}:AA[\w-]{30,})", bool),
        ("JSON web token", r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)", bool),
        (
            "webhook secret",
            r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/" + _OPAQUE,
            _is_opaque,
        ),
        # A password equal to the user's name is a product's well-known default.
        ("password", r"://([^\s:/@]{0,100}):(?!\1@)(?P<secret>[^\s/]{3,200})@[\w\[]", _is_value),
        ("password", rf"PASS(?:WORD|WD)=(?=\S{{10}}){_BARE}", _is_value),
        ("password", rf"(?i){_PASSWORD}{_IS}{_BARE}", _is_password),
        (
            "password",
            rf"""(?i)(?:{_PASSWORD}{_IS}|passphrase (?:is|was) """
            r"""|password (?:is|was) (?=\S{1,200}["']))["'](?P<secret>[^"'\n]{4,200})["']""",
            _is_value,
        ),
        ("password", rf"(?i){_PASSWORD}{_SAYS}{_BARE}", _is_password_in_prose),
        (
            "password",
            rf"(?i)(?<![!-~]){_BARE}[\"'`]? as (?:the |a )?password",
            _is_password_in_prose,
        ),
        (
            "password",
            r"(?:\b(?:mysql\w{0,6}|mariadb)\b[^\n]{0,80}? -p|\b(?:sshpass|login)\b[^\n]{0,80}? -p ?"
            r"|\bredis-cli\b[^\n]{0,80}? -a "
            rf"|\bcurl\b[^\n]{{0,120}}? (?:-u|--user) [\"']?[\w.@-]{{1,60}}:){_BARE}",
            _is_password,
        ),
        ("secret", rf"(?i)(?:{_SECRET}|_key)(?:{_IS}|{_SAYS})[\"'`]?{_OPAQUE}", _is_opaque),
        ("secret", rf"(?i)(?<!cache )(?<!public )\bkey (?:is|was) [\"'`]?{_OPAQUE}", _is_opaque),
        ("secret", rf"(?i)(?:secret(?:_key)?|token|api_?key)=(?!=){_BARE}", _is_password),
        (
            "authorization header",
            rf"(?i)(?:\b(?:bearer|basic) |cookie: ?[\w.-]{{1,40}}=|authorization: ?){_OPAQUE}",
            _is_opaque,
        ),
    ]
]
