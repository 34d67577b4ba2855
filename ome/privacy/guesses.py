"""Likely secrets: worth removing from a lesson the user will review, too unsure to refuse it."""

import re

from ome.privacy.credentials import ASSIGNED, BARE, NOT_SECRET, OPAQUE, PASSWORD
from ome.privacy.rules import HERE, Rule, cue, one_of
from ome.privacy.values import (
    is_gibberish,
    is_literal,
    is_opaque,
    is_password,
    is_password_in_prose,
    is_value,
)

UUID = r"(?i:\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b)"
_RUN = r"(?<![\w+/-])(?:/?[a-z]{2,20}/){0,8}/?(?P<it>[\w+][\w+/~-]{17,}(?:\.[\w-]{6,}){0,4}={0,2})"
_HEX = r"(?<![A-Za-z\d])[\da-fA-F]{24,}\b"
_LOOSE_WORD = r"(?<![\w!@#$%^&*+.-])(?P<it>\w[\w!@#$%^&*+?~-]{5,60})(?![\w(]|\.\w)"

_SECRET_TALK = cue(
    """
    secret token (?:api|access|app|license)?key credential auth authenticate authorization bearer
    cookie session(?:id)? sid signature sig hmac webhook dsn salt pepper seed pat rotate revoke leak
    """,
    "密钥 秘钥 令牌 凭证 凭据 私钥 授权码",
)
_PASSWORD_TALK = (
    PASSWORD
    + "|"
    + cue(
        r"""
    pass(?=\W{1,3}\0) pw passcode psk creds credential log(?:ged|s|ging)?.?(?:in|on|into)
    sign(?:ed|s)?.?in auth authenticate unlock identified secret \w{0,12}SecureString
    """,
        "登录 账号 帐号",
    )
)
_DIGEST = cue(
    r"""
    sha-?\d{0,3}(?:sum)? md5(?:sum)? blake\w{0,2} h1 hash digest checksum integrity commit revision
    rev etag fingerprint thumbprint (?:trace|request|correlation|span).?id traceparent cache nonce
    ulid ksuid cuid nanoid cid ipfs public pubkey pinned pin gpg recv-keys idempotency primary
    """,
    "哈希 提交 校验 摘要 指纹 公钥",
)
# What comes right before random text that is meant to be published.
_PUBLISHED = one_of(r"""
    ;base64, (?:ssh-\w{3,7}|nistp\d{3})\s /nix/store/ \$2[aby]\$\d\d\$ [?&]v= youtu\.be/ sha\d{1,3}[-:=]
""")
_NO_SECRET = rf"{_DIGEST}[^,;]{{0,30}}{HERE}|{_PUBLISHED}{HERE}|{NOT_SECRET}"
_TAKES_NO_PASSWORD = cue("mkdir cargo cp git tox pytest nix-shell conda grep compose make tsc")


def _is_unpublished(value: str) -> bool:
    digest_or_public = re.match(r"sha\d{1,3}-|nix/store|age1|Qm\w{44}$|baf[ky]|AAAA[BCE]\w", value)
    return is_gibberish(value) and not digest_or_public


def _is_typical_password(value: str) -> bool:
    """A word with a number on its end, or a mix of cases and digits that spells no name."""
    numbered = re.fullmatch(r"[A-Za-z]{4,}[!@#$%&*]?\d{2,}[!@#$%&*]*", value)
    mixed = all(re.search(needed, value) for needed in ("[a-z]", "[A-Z]", r"\d.*\d|[!@#$%^&*]"))
    return bool(numbered or mixed) and is_password_in_prose(value)


def _is_filled(value: str) -> bool:
    """A UUID such as the nil one or RFC 4122's sample stands for nothing."""
    return len(set(value)) > 6 and not value.startswith(("123e4567", "550e8400", "12345678"))


RULES = [
    Rule("secret", _RUN, _is_unpublished, unless=_NO_SECRET),
    Rule("secret", _HEX, _is_filled, near=_SECRET_TALK, unless=_NO_SECRET),
    Rule("secret", UUID, _is_filled, near=_SECRET_TALK, unless=_NO_SECRET),
    # Hex behind a short prefix is how most issuers mark their tokens.
    Rule(
        "token",
        r"(?<![\w/.@-])(?!(?i:sha|md5|blake))[A-Za-z][A-Za-z\d]{1,11}(?:[_-][a-z\d]{1,8}){0,2}[_.-]?"
        r"(?<![\da-f])[\da-f]{28,}(?:-\w{1,16}){0,2}\b(?![./]\w)",
        _is_filled,
        unless=_DIGEST,
    ),
    Rule("secret", r"\b[\da-f]{32}-[a-z]{2,4}\d{1,2}\b"),
    Rule("secret", rf"://{OPAQUE}@\w", is_opaque),
    Rule(
        "secret",
        rf"(?i)(?:[?&;](?:sig|code|\w{{0,12}}(?:key|sid))|signature|session\w{{0,4}}|auth|salt)"
        rf"{ASSIGNED}[\"']?(?P<it>[\w+/%.~:-]{{16,2000}}={{0,2}})(?<![.:])",
        is_opaque,
        unless=NOT_SECRET,
    ),
    Rule(
        "secret",
        rf"(?i)(?:secret\w{{0,9}}|token|(?:api|access|auth|license)[_-]?key){ASSIGNED}{BARE}",
        is_password_in_prose,
        unless=NOT_SECRET,
    ),
    Rule("secret", r"\b[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,7}\b", is_opaque, near=_SECRET_TALK),
    Rule(
        "secret",
        r"(?i)(?:mnemonic|(?:seed|recovery) phrase)(?: is| was|\W){1,4}"
        r"(?P<it>(?:(?!the |and |to |in )[a-z]{3,8} ){11,23}[a-z]{3,8})",
    ),
    Rule("password", _LOOSE_WORD, _is_typical_password, near=_PASSWORD_TALK),
    Rule("password", rf"(?:PASS(?:WORD|WD|PHRASE)?|_PWD?|SECRET)={BARE}", is_literal),
    Rule(
        "password",
        rf"(?i)(?:\bpass|(?<![a-z])pw|psk|passcode|[_-]auth){ASSIGNED}{BARE}",
        is_password,
    ),
    Rule("password", r"(?i)<(?:\w{0,20}password|pass|secret)>(?P<it>[^<\s]{4,200})</", is_value),
    Rule(
        "password",
        r"(?i)(?:identified(?: with \w{1,30})? by|(?:with|encrypted|login) password|passphrase"
        r"|securestring|password\w{0,8}\(|password[\"'] value=) ?"
        r"""(["'“])(?P<it>[^"'”\n]{4,200})["'”]""",
        is_value,
    ),
    Rule(
        "password",
        rf"(?: -[pPwWak] ?| /p(?:ass)?:| --?[\w-]{{0,20}}(?:pass|pw|auth|secret)\w{{0,6}}[ =]){BARE}",
        _is_typical_password,
        unless=_TAKES_NO_PASSWORD,
    ),
    # A login written as one word: `-u admin:…`, `-U admin%…`, `root:…@tcp(db)`, `scott/…@orcl`.
    Rule(
        "password",
        r"(?:(?: -[uUa]| --[a-z-]{0,9}(?:user|auth|creds))[ =][\"']?[\w.@\\-]{1,60}[:%]"
        rf"|\b(?:admin|root)(?::| ?/ ?)){BARE}",
        _is_typical_password,
    ),
    Rule("password", r"\b\w{1,30}[:/](?P<it>[\w!#$%^&*+-]{6,60})@\w", _is_typical_password),
    Rule(
        "password",
        r"(?i)(?:\b(?:pin|passcode|password)(?: code)?|密码|口令)(?: is| was| to|[ :：=是为]){1,4}"
        r"(?P<it>\d{4,12})\b(?![ -](?:times|bytes|char))",
    ),
]
