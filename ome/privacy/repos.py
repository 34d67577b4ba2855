"""Finding repositories and tickets.

An address does not say whether its repository is public, so one stays only on a sign that it is.
"""

import re

from ome.privacy.generic import is_generic, is_public_owner
from ome.privacy.rules import HERE, Rule, cue, one_of, words

_FORGE = one_of(r"""
    github\.com gitlab\.com bitbucket\.org gitee\.com codeberg\.org git\.sr\.ht dev\.azure\.com
    raw\.githubusercontent\.com api\.github\.com/repos ghcr\.io quay\.io gitcode\.com
""")
_PATH = r"(?P<it>~?\w[\w.-]{0,60}(?:/\w[\w.-]{0,100})?(?<!\.))"
_DEEP_PATH = r"(?P<it>~?\w[\w.-]{0,60}(?:/[\w~][\w.%-]{0,100}){0,6}(?<!\.))"
_FORGE_PAGES = words("""
    settings features marketplace login orgs topics search apps sponsors notifications en graphql
    help security advisories site pricing
""")
_PUBLIC_TALK = cue("upstream open.?source public readme library plugin", "开源 上游 官方")
_PRIVATE_TALK = cue("our private goprivate internal company", "私有 内部 我们 公司")

_STANDARDS = words("""
    AES AGPL AMD ANSI APACHE API ARM ASCII BASE BCP BIP BLAKE BSD CAPEC CC CCM CERT CESU CHACHA CIFAR
    CIS CP COVID CRC CUDA CVE CVSS CWE DDR DES DIN DNS DSA DTLS ECDSA ECMA ED EIP EN EPL EPSG ERC ES
    EUC EUPL FIPS FLOAT FNV FP GB GBK GCC GCM GFDL GHSA GLIBC GLM GMT GO GPL GPT GTX HMAC HS HTML HTTP
    IBM IEC IEEE IETF INT IPV ISBN ISO ITU JDK JEP JIS JSR KECCAK KEM KEP KIP KOI LATIN LGPL LLAMA
    LLVM MAL MD MISRA MIT MPEG MPL MS NIST OAUTH OPENJDK ORA OSV OWASP PBKDF PCI PEP PHP PKCS PLS POSIX
    PSR PYSEC RFC RHEL RHSA RIPEMD RJ RS RSA RTX RUSTSEC SE SEC SHA SHAKE SLSA SOC SP SPDX SQL SRI SSL
    STD TLS TNS TOP TS UAX UCS UINT USB USN UTC UTF UTS VGG WCAG WGS WIN WINDOWS WPA XEP YYYY
""")
_TICKET_TALK = cue(
    "ticket issue jira linear bug story epic incident task fix(?:es)? close resolve track branch",
    "工单 需求 缺陷 任务",
)
_TRACKER = one_of(r"""
    linear\.app app\.asana\.com trello\.com app\.clickup\.com app\.shortcut\.com notion\.so tapd\.cn
    (?:docs|drive|meet)\.google\.com figma\.com/(?:file|design) miro\.com/app airtable\.com
    sentry\.io/organizations app\.terraform\.io/app app\.circleci\.com/pipelines
""")


def _is_somebodys(path: str) -> bool:
    owner = path.split("/")[0]
    return not (is_generic(owner) or is_public_owner(owner) or owner in _FORGE_PAGES)


def _may_be_private(path: str) -> bool:
    """Open source projects tend to live under their own name, as in `pytest-dev/pytest`."""
    owner, _, repo = path.lower().removesuffix(".git").partition("/")
    own_name = len(repo) > 2 and (repo in owner or repo.removesuffix(".js") in owner)
    return _is_somebodys(path) and not own_name


def _is_ticket(key: str) -> bool:
    project = re.split(r"\d*-", key.upper())[0]
    return project not in _STANDARDS and key.upper() not in (
        "PROJ-123",
        "ABC-123",
        "JIRA-123",
        "TICKET-123",
        "PROJ-1234",
        "ABC-1234",
    )


def _is_ticket_without_a_cue(key: str) -> bool:
    """Sizes and model numbers are round, as in CRC-32 or ADA-6000; a counter seldom is."""
    project, _, digits = key.partition("-")
    number = int(digits)
    is_round = number & (number - 1) == 0 or number % 100 == 0 or digits.startswith("0")
    return _is_ticket(key) and len(project + digits) > 4 and number > 20 and not is_round


_TICKET = r"(?<![A-Za-z\d])(?<![A-Z\d]-)[A-Z][A-Z\d]{1,9}-\d{1,7}(?![A-Za-z\d]|[.-]\d)"

RULES = [
    Rule(
        "repo",
        rf"\b(?:git|hg)@(?:[\w.-]{{3,80}}|<\w{{1,9}}>)(?::\d{{2,5}}/|[:/])(?:v3/)?{_DEEP_PATH}",
        _is_somebodys,
    ),
    Rule(
        "host",
        r"\bgit@(?P<it>[\w-]{1,40}(?:\.[\w-]{1,40}){1,5})[:/]",
        lambda host: not re.search(rf"{_FORGE}|example", host) and not is_generic(host),
    ),
    Rule(
        "repo",
        rf"(?:dev\.azure\.com|gitlab\.com|codeup\.aliyun\.com|codecommit\.[\w.-]{{1,40}}/v1/repos)/{_DEEP_PATH}",
        _is_somebodys,
        unless=_PUBLIC_TALK,
    ),
    Rule(
        "repo",
        rf"(?<![\w-])(?<!docs\.)(?<!api\.){_FORGE}/(?:orgs/)?{_PATH}",
        _may_be_private,
        unless=_PUBLIC_TALK,
    ),
    Rule(
        "repo",
        rf"(?<![\w-])(?<!docs\.)(?<!api\.){_FORGE}/{_PATH}",
        _is_somebodys,
        near=_PRIVATE_TALK,
    ),
    Rule(
        "repo",
        rf"<host>(?::\d{{2,5}})?[/:]{_DEEP_PATH}",
        lambda path: path.endswith(".git") or "/" in path and "merge" in path,
    ),
    Rule(
        "repo",
        r"://(?P<it>[\w.-]{3,80}(?::\d{2,5})?(?:/[\w.~-]{1,60}){1,6}\.git)\b",
        lambda url: (
            not re.search(rf"{_FORGE}|example|\.org/|googlesource", url) and not is_generic(url)
        ),
        unless=_PUBLIC_TALK,
    ),
    Rule(
        "repo",
        r"(?:\bgh repo \w{1,10} |--repo[ =]|\b(?i:private|internal|our) (?:repo|repository|fork) `?)(?P<it>[\w-]{1,40}/[\w.-]{0,100}\w)",
        _may_be_private,
    ),
    Rule(
        "ticket",
        r"(?<![\w/.-])[\w-]{1,40}/[\w.-]{1,100}[#!]\d{1,6}\b",
        _may_be_private,
        unless=_PUBLIC_TALK,
    ),
    Rule("ticket", _TICKET, _is_ticket_without_a_cue),
    Rule(
        "ticket",
        _TICKET,
        _is_ticket,
        near=rf"{_TICKET_TALK}[^,;]{{0,20}}{HERE}|(?:\[|browse/){HERE}",
    ),
    Rule(
        "ticket",
        r"(?i:\b(?:feature|feat|fix|bugfix|hotfix|chore|bug|story)/|\b(?:ticket|story|jira|branch) (?:\w{1,20}/)?)(?P<it>[a-z]{2,10}-\d{2,6})(?![\w]|\.\d)",
        _is_ticket,
    ),
    Rule(
        "ticket",
        r"\b(?:(?:INC|CHG|RITM|REQ|PRB|SCTASK|CTASK|TASK|CS|SR)\d{6,10}|AB#\d{2,8}|sc-\d{3,7}|b/\d{6,10})\b",
    ),
    Rule(
        "ticket",
        r"(?i)(?:\b(?:ticket|(?:support|customer) (?:case|request)|incident|work item|zendesk|redmine|bugzilla|case(?= #))|工单|禅道|需求单)(?: number| id| no\.|号)?[ :：#]{0,3}(?P<it>[A-Z]{0,3}\d{4,16})\b",
    ),
    Rule(
        "link",
        rf"\b{_TRACKER}/(?!docs|help|api|developers)(?P<it>[\w/%-]{{3,200}})",
        lambda path: not is_generic(path),
    ),
]
