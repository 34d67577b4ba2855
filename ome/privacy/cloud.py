"""Finding the ids of cloud accounts, and of what lives in them."""

import re

from ome.privacy.generic import is_generic, is_public_owner
from ome.privacy.rules import HERE, Rule, cue, one_of
from ome.privacy.values import UUID, is_filled_in

_NAME = r"(?P<it>[a-z\d][a-z\d._-]{1,80}[a-z\d])(?![\w$<{])"
_DASHED_NAME = rf"(?=\w{{1,30}}-\w){_NAME}"
_IS = r"""(?: is)?["'`:= ]{1,5}"""
_OWNER = "account tenant subscription org organi[sz]ation project zone team workspace"
_ACCOUNT_TALK = cue(
    f"""
    {one_of(_OWNER)}(?:id)? (?:client|app|application|customer|principal|directory).?id
    aws iam role azure entra gcp billing
    """,
    "账号 账户 帐号 租户 订阅",
)
_GOOGLE_TALK = cue("gcloud gcp gsutil bq bigquery firebase gke google cloudsdk")
_PREFIXED_ID = one_of(r"""
    ocid1\.\w{1,30}\.[\w.-]{20,200}\w AC[\da-f]{32}
    (?:acct_|org[-_]|o-)(?=[A-Za-z]{0,30}\d)[A-Za-z\d]{10,32}
""")
_AWS_RESOURCE = one_of(r"""
    (?:i|vpc|subnet|sg|vol|snap|eni|igw|nat|rtb|fs)-(?:[\da-f]{8}|[\da-f]{17})
    [a-z]{2}-[a-z]{4,9}-\d_[A-Za-z\d]{9}
""")
_BEFORE_A_PROJECT = one_of(r"""
    \bgcr\.io/(?!distroless|k8s|kaniko|google) docker\.pkg\.dev/ \bgke_ aliyuncs\.com/
""")
_IN_A_PROJECT = one_of("""
    locations topics secrets subscriptions zones regions global databases instances datasets
    serviceAccounts
""")
_BEFORE_A_BUCKET = one_of(r"""
    \b(?:s3[an]?|gs|oss|cos|r2|abfss?|wasbs?):// arn:aws:s3::: --bucket[\s=]
    storage\.googleapis\.com/ (?<![\w.])s3\.amazonaws\.com/
""")
_BEFORE_A_GROUP = r"(?:(?i:/resourceGroups/)|--resource-group[ =]|\baz [a-z -]{1,60} -g )"


def _is_owned(name: str) -> bool:
    sample = re.search("example|^(?:my|your)-|public|devstoreaccount|-(?:level|wide|scoped)$", name)
    return is_filled_in(name) and not (sample or is_generic(name) or is_public_owner(name))


_ACCOUNTS = [
    Rule(
        "account", r"\b(?:arn:aws[\w-]{0,8}|acs)(?::[\w-]{0,30}){2}:(?P<it>\d{12,16})", is_filled_in
    ),
    Rule(
        "account",
        r"(?:amazonaws\.com|\borganizations|\bfolders|\bprojects)/(?P<it>\d{9,16})\b",
        is_filled_in,
    ),
    Rule(
        "account",
        r"(?<![\w.-])(?:\d{12}|\d{16}|\d{4}-\d{4}-\d{4}|[\dA-F]{6}(?:-[\dA-F]{6}){2})(?![\w-])",
        is_filled_in,
        near=_ACCOUNT_TALK,
        unless=f"{HERE} (?:bytes|ms|rows)",
    ),
    Rule(
        "account",
        UUID,
        is_filled_in,
        near=rf"(?:{_ACCOUNT_TALK}[^,;]{{0,30}}|microsoftonline\.com/|windows\.net/){HERE}",
    ),
    Rule("account", r"\b[\da-f]{24,32}\b", is_filled_in, near=_ACCOUNT_TALK + _IS + HERE),
    Rule(
        "account",
        rf"(?i)(?:{one_of(_OWNER)}[ _-]?(?:id|number|sid)|snowflake.account){_IS}"
        r"(?P<it>(?=[\w-]{0,40}\d)[\w-]{6,64})(?![\w(])",
        _is_owned,
    ),
    Rule("account", rf"\b{_PREFIXED_ID}\b", is_filled_in),
    Rule("account", rf"(?:AccountName=|--account-name[ =]){_NAME}", _is_owned),
    Rule("account", rf"(?:--profile[ =]|AWS_PROFILE=){_DASHED_NAME}", _is_owned, near=cue("aws")),
]
_PROJECTS = [
    Rule(
        "project", rf"(?i:project(?:.?id)?| use){_IS}{_DASHED_NAME}", _is_owned, near=_GOOGLE_TALK
    ),
    Rule("project", rf"(?:--project[ =]|config set project ){_NAME}", _is_owned, near=_GOOGLE_TALK),
    Rule("project", _BEFORE_A_PROJECT + _NAME, _is_owned),
    Rule("project", rf"\bprojects/{_NAME}/{_IN_A_PROJECT}\b", _is_owned),
    # A Cloud SQL connection name, a BigQuery table, and an id that Google has made unique.
    Rule("project", rf"(?<![\w.-]){_NAME}:[a-z]{{2,12}}-[a-z]{{4,12}}\d:[a-z]", _is_owned),
    Rule(
        "project", rf"`{_DASHED_NAME}\.\w{{1,60}}\.\w{{1,60}}`", _is_owned, near=cue("query from")
    ),
    Rule(
        "project",
        r"(?<![\w-])[a-z]{3,20}(?:-[a-z]{2,20}){0,3}-\d{6}(?![\w-])",
        is_filled_in,
        near=f"{_GOOGLE_TALK}|project",
    ),
]
_RESOURCES = [
    Rule("resource", rf"\b{_AWS_RESOURCE}\b", is_filled_in),
    Rule("resource", _BEFORE_A_GROUP + _NAME, _is_owned),
    Rule("bucket", _BEFORE_A_BUCKET + _NAME, _is_owned),
    Rule(
        "bucket",
        rf"(?i:bucket(?:_?name)?){_IS}{_DASHED_NAME}",
        _is_owned,
        unless="(?:token|leaky).bucket",
    ),
]
RULES = _ACCOUNTS + _PROJECTS + _RESOURCES
