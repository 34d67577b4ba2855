"""Finding the ids of cloud accounts, and of what lives in them."""

import re

from ome.privacy.generic import is_generic, is_public_owner
from ome.privacy.guesses import UUID
from ome.privacy.rules import HERE, Rule, cue, one_of

_NAME = r"(?P<it>[a-z\d][a-z\d._-]{1,80}[a-z\d])(?![\w$<{])"
_ACCOUNT_TALK = cue(
    """
    (?:account|tenant|subscription|directory|client|app|application|org|organi[sz]ation|project
    |zone|workspace|customer|team|object|principal)(?:.?id)? aws iam azure entra gcp billing
    """.replace("\n    |", "|"),
    "账号 账户 帐号 租户 订阅",
)
_OWNED = one_of("account tenant subscription org organi[sz]ation project zone team workspace")
_GOOGLE_TALK = cue("gcloud gcp gsutil bq bigquery firebase gke google cloudsdk")


def _is_real(number: str) -> bool:
    """Documentation counts up or repeats itself: 123456789012, 111122223333."""
    digits = number.replace("-", "")
    return not re.search(r"1234567|(.)\1{3}(.)\2{3}|^123e4567|^550e8400", digits)


def _is_owned(name: str) -> bool:
    return not (
        is_generic(name) or is_public_owner(name) or re.search("example|^(?:my|your)-|public", name)
    )


RULES = [
    Rule(
        "account",
        r"\b(?:arn:aws[\w-]{0,8}|acs):[\w-]{1,30}:[\w-]{0,30}:(?P<it>\d{12,16})\b",
        _is_real,
    ),
    Rule(
        "account",
        r"(?:amazonaws\.com|\borganizations|\bfolders|\bprojects)/(?P<it>\d{9,16})\b",
        _is_real,
    ),
    Rule(
        "account",
        r"(?<![\w.-])(?:\d{12}|\d{16}|\d{4}-\d{4}-\d{4})(?![\w-])",
        _is_real,
        near=_ACCOUNT_TALK,
    ),
    Rule(
        "account",
        UUID,
        _is_real,
        near=rf"{_ACCOUNT_TALK}[^,;]{{0,30}}{HERE}|microsoftonline\.com/{HERE}|windows\.net/{HERE}",
    ),
    Rule(
        "account", r"\b[\da-f]{24,32}\b", _is_real, near=rf"{_ACCOUNT_TALK}(?: is)?\W{{1,5}}{HERE}"
    ),
    Rule("account", r"\b[\dA-F]{6}-[\dA-F]{6}-[\dA-F]{6}\b", _is_real, near=_ACCOUNT_TALK),
    Rule(
        "account",
        rf"(?i){_OWNED}[ _-]?(?:id|number|sid)(?: is)?[\"'`:= ]{{1,5}}(?P<it>(?=[\w-]{{0,40}}\d)[\w-]{{6,64}})(?![\w(]|\.\w)",
        lambda name: _is_real(name) and _is_owned(name),
    ),
    Rule(
        "account",
        r"\bocid1\.\w{1,30}\.[\w.-]{20,200}\w|\bAC[\da-f]{32}\b|\b(?:acct_|org[-_]|o-)(?=[A-Za-z]{0,30}\d)[A-Za-z\d]{10,32}\b",
        _is_real,
    ),
    Rule(
        "resource",
        r"\b(?:i|vpc|subnet|sg|vol|snap|eni|igw|nat|rtb|fs)-(?:[\da-f]{8}|[\da-f]{17})\b",
        _is_real,
    ),
    Rule("resource", r"\b[a-z]{2}-[a-z]{4,9}-\d_[A-Za-z\d]{9}\b"),
    Rule(
        "resource",
        rf"(?:(?i:/resourceGroups/)|--resource-group[ =]|\baz [a-z -]{{1,60}} -g ){_NAME}",
        _is_owned,
    ),
    Rule(
        "project",
        rf"(?i:project(?:[ _-]?id)?|firebase use)[\"'`:= ]{{1,5}}(?=\w{{1,30}}-){_NAME}",
        _is_owned,
        near=_GOOGLE_TALK,
    ),
    Rule("project", rf"(?:--project[ =]|config set project ){_NAME}", _is_owned, near=_GOOGLE_TALK),
    Rule(
        "project",
        rf"(?:\bgcr\.io/(?!distroless|k8s|kaniko|google)|docker\.pkg\.dev/|\bgke_|aliyuncs\.com/){_NAME}",
        _is_owned,
    ),
    Rule(
        "project",
        rf"\bprojects/{_NAME}/(?:locations|topics|secrets|subscriptions|zones|regions|global|databases|instances|datasets|serviceAccounts)\b",
        _is_owned,
    ),
    Rule(
        "project",
        r"(?<![\w-])(?P<it>[a-z][a-z\d-]{4,29}):[a-z]{2,12}-[a-z]{4,12}\d:[a-z]",
        _is_owned,
    ),
    Rule(
        "project",
        r"(?<![\w-])[a-z]{3,20}(?:-[a-z]{2,20}){0,3}-\d{6}(?![\w-])",
        _is_real,
        near=rf"{_GOOGLE_TALK}|project",
    ),
    Rule(
        "bucket",
        rf"(?:\b(?:s3[an]?|gs|oss|cos|r2|abfss?|wasbs?)://|arn:aws:s3:::|--bucket[ =]|storage\.googleapis\.com/|(?<![\w.])s3\.amazonaws\.com/){_NAME}",
        _is_owned,
    ),
    Rule(
        "bucket",
        rf"(?i:bucket(?:_?name)?)(?:[\"'`:= ]{{2,5}}|=| (?=\w{{1,30}}-\w{{1,30}}-\w)){_NAME}(?<=\w)",
        lambda name: "-" in name and _is_owned(name),
    ),
    Rule(
        "account",
        rf"(?:AccountName=|--account-name[ =]){_NAME}",
        lambda name: _is_owned(name) and name != "devstoreaccount1",
    ),
]
