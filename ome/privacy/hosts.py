"""Finding the names of a company's machines, and of its tenancies with providers."""

import re

from ome.privacy.generic import is_example_domain, is_generic, is_public_owner, is_specific
from ome.privacy.rules import HERE, Rule, cue, one_of, words

_START = r"(?<![\w.$-])(?:\.)?"
_LABEL = r"[A-Za-z\d][\w-]{0,62}"
_END = r"(?![\w(-]|\.\w)"
_PRIVATE_ZONE = one_of(
    r"lan corp intra intranet localdomain home\.arpa consul svc(?:\.cluster\.local)?"
)
_ZONE_OR_ATTRIBUTE = one_of("local internal private priv home office int lab loc prod vpn")
_PUBLIC_ZONE = one_of(r"""
    (?:com?|ac|edu|gov)\.[a-z]{2} com net io co cn dev ai app cloud tech biz xyz edu de fr nl uk eu us
    ca jp ru ch se au br
""")
_PROVIDER = one_of(r"""
    amazonaws\.com(?:\.cn)? cloudfront\.net on\.aws awsapps\.com elasticbeanstalk\.com windows\.net
    azure(?:websites|edge|fd|-api)?\.(?:net|com) azurecr\.io azmk8s\.io onmicrosoft\.com
    sharepoint\.com visualstudio\.com appspot\.com run\.app cloudfunctions\.net firebaseio\.com
    firebaseapp\.com web\.app gserviceaccount\.com googleusercontent\.com herokuapp\.com vercel\.app
    netlify\.app fly\.dev onrender\.com railway\.app workers\.dev pages\.dev supabase\.co neon\.tech
    cloudflarestorage\.com cloudflareaccess\.com trycloudflare\.com mongodb\.net redislabs\.com
    upstash\.io snowflakecomputing\.com databricks\.com azuredatabricks\.net confluent\.cloud es\.io
    ondigitalocean\.(?:app|com) digitaloceanspaces\.com aivencloud\.com atlassian\.net slack\.com
    okta(?:preview)?\.com auth0\.com zendesk\.com service-now\.com my\.salesforce\.com force\.com
    freshdesk\.com pagerduty\.com myshopify\.com jfrog\.io grafana\.net sentry\.io youtrack\.cloud
    ngrok(?:-free)?\.(?:io|app|dev) ts\.net duckdns\.org ghe\.com notion\.site zoom\.us webhook\.office\.com
    aliyuncs\.com myqcloud\.com tencentcdb\.com feishu\.cn coding\.net yuque\.com
""")
# Labels under a provider's domain that name a product or a place, not a customer.
_PROVIDER_LABEL = re.compile(
    one_of(r"""
        (?:s3[.-]|oss-)?[a-z]{2}(?:-[a-z]{3,12}){1,2}(?:-\d)? s3 sts sqs sns iam rds ecr dkr elb lambda
        execute-api dynamodb ssm kms ecs eks secretsmanager monitoring bedrock(?:-runtime)? checkip
        cognito-idp blob queue table file vault openai management portal hooks status learn support
        help marketplace ingest community graph registry blog cdn
    """)
)
_INSIDE = words("""
    corp int internal intra intranet inner priv private vpn lan office infra ops mgmt prod prd stg
    staging stage qa uat preprod dev test sandbox k8s bastion jump gw ad ldap sso db pg mysql redis
    kafka es git gitlab gitea ghe github gerrit bitbucket svn jenkins ci build teamcity argocd jira
    confluence wiki nexus artifactory artifacts harbor registry npm pypi grafana kibana prometheus
    sentry vault sonar proxy admin nas smtp airflow metrics logs
""")
_CODE_ROOTS = words("""
    env self this com org java javax jdk sun io net android kotlin scala chrome browser threading
    settings config rc jail docker-compose compose dockerfile werkzeug asgiref gevent process torch
    module var options opts args props window values
""")
_HOST_TALK = (
    cue(
        "host(?:name)? resolve dns mdns ssh ping vpn server reach(?:able)? mount connect",
        "内网 主机 域名",
    )
    + rf"|(?://|@|\b(?:on|at) ){HERE}|{HERE}(?::\d|/)"
)


def _is_private_name(host: str) -> bool:
    labels = host.lower().split(".")
    return not (labels[0] in _CODE_ROOTS or is_generic(host) or "example" in labels)


def _is_shaped_like_a_machine(host: str) -> bool:
    marked = host.count(".") > 1 or re.search(r"\d|-", host) or host.split(".")[0] in _INSIDE
    return bool(marked) and _is_private_name(host)


def _is_inside_a_company(host: str) -> bool:
    *machine, company = re.sub(rf"\.{_PUBLIC_ZONE}$", "", host).lower().split(".")
    parts = set(re.findall(r"k8s|[a-z]+", ".".join(machine)))
    inside = parts & _INSIDE or re.search(r"[a-z]{2}-?\d\d\b", ".".join(machine))
    inside = inside or re.search(r"-(?:corp|int|internal|inc|prod|staging)$", company)
    public = is_public_owner(company) or re.search(rf"\b{_PROVIDER}$", host)
    return bool(inside) and not (public or is_example_domain(host) or is_generic(company))


def _is_tenant(labels: str) -> bool:
    return any(
        is_specific(label) and not _PROVIDER_LABEL.fullmatch(label) for label in labels.split(".")
    )


def _host(zone: str) -> str:
    return rf"{_START}(?P<it>(?:{_LABEL}\.){{1,8}}{zone}){_END}"


RULES = [
    Rule("host", _host(f"(?i:{_PRIVATE_ZONE})"), _is_private_name),
    Rule(
        "host",
        _host("(?:local|internal|LOCAL)"),
        _is_shaped_like_a_machine,
        unless=cue("import package file") + rf" {HERE}",
    ),
    Rule("host", _host(_ZONE_OR_ATTRIBUTE), _is_private_name, near=_HOST_TALK),
    Rule("host", _host(_PUBLIC_ZONE), _is_inside_a_company),
    Rule(
        "host",
        _host(_PUBLIC_ZONE),
        lambda host: _is_private_name(host) and not is_public_owner(host.split(".")[-2]),
        near=rf"(?:\b(?:our|company|internal|corporate|ssh)|内网|公司|内部)(?: ?[a-z]{{1,12}}){{0,3}} ?(?:https?://)?{HERE}",
    ),
    Rule(
        "tenant",
        rf"{_START}(?P<it>(?:{_LABEL}\.){{0,7}}?{_LABEL})(?:\.{_PROVIDER_LABEL.pattern}){{0,4}}\.{_PROVIDER}{_END}",
        _is_tenant,
    ),
    Rule("host", r"\b(?:DESKTOP|LAPTOP|WIN)-[A-Z\d]{7,11}\b"),
    Rule(
        "host",
        r"(?<![\w-])(?:[A-Za-z]{2,20}-){1,2}(?i:MacBook(?:-Pro|-Air)?|MBP|iMac|Mac-mini|Mac-Studio|iPhone|ThinkPad)(?:-\d{1,3})?(?![\w-])",
        is_specific,
    ),
    Rule(
        "host",
        r"(?<![\w\\:])\\\\(?P<it>[A-Za-z][\w.-]{2,62})\\{1,2}\w",
        lambda host: (
            is_specific(host) and not host.isalpha() or len(host) > 5 and is_specific(host)
        ),
    ),
    Rule(
        "host",
        r"(?i:\b(?:host(?:name)?|server|machine|node|box|ssh)[ =:]{1,2}|://|主机|服务器)(?P<it>[a-z]{2,20}(?:-[a-z\d]{1,20}){1,4}(?<=\d))(?![\w-]|\.\w)",
        lambda host: is_specific(host) and bool(re.search(r"\d\d$", host)),
    ),
    Rule(
        "domain",
        r"(?i)\b(?P<it>dc=[\w-]{2,40}(?:, ?dc=[\w-]{2,40}){1,4})",
        lambda name: "example" not in name,
    ),
]
