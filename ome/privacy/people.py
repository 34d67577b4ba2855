"""Finding people: their mail addresses, numbers, handles and names."""

import re

from ome.privacy.generic import is_example_domain, is_generic, is_public_owner, is_specific
from ome.privacy.rules import HERE, Rule, cue, one_of, words

_FILE_TYPES = words("""
    png jpg jpeg gif svg webp avif js mjs ts css json yml yaml service timer socket target mount
    patch tgz zip txt git md py rb x
""")
_ROBOTS = words("git hg noreply no-reply action actions github-actions support security")
_CODE_WORDS = words("""
    abstractmethod after all angular api app apollo apply app args async author auth babel bean
    before beta bot cache cached canary celery channel charset class classmethod click component
    components computed config container contextmanager csrf custom daily dataclass default
    deprecated dependabot each echo else emotion end escaping eslint everyone example extend extends
    field final fixture font for forward function functools generated given handle here hourly if
    implements import include inheritdoc inject input interface internal jest jit jsx keyframes
    latest layer license link login lru main media mention mentions midnight mixin mock model module
    monthly mui namespace next njit nocommit noinspection nuxt objc observable output overload
    override page param params patch playwright private prop property protected public pytest radix
    readonly reboot renovate require retry return returns rollup route router sass scope see sentry
    setter sign since singledispatch stable starting staticmethod storybook submit supports swc
    symbol tailwind tailwindcss task template testable testing tf theme throws todo torch
    transaction ts type typedef types typescript typing unittest upstream use utility validator
    value var version vite vitest vue weekly wraps yearly yield
""")
_NOT_NAMES = words("""
    claude codex copilot cursor gemini chatgpt gpt code agent visual studio chrome safari firefox
    actions pull request review support ops platform security infra engineering team it i we they
    he she who what that when then monday tuesday wednesday thursday friday saturday sunday
    rust ruff mypy black pylint clippy react vue unicode posix swift go xcode cargo pip poetry
    sentry jira search store manager compose bot legal finance product design
""")

_PHONE_TALK = cue(
    r"""
    (?:tele|cell)?phone tel mobile cell fax sms whatsapp hotline pager on-?call dial landline msisdn
    (?:call|ring|text|reach|contact|page)(?=[^\0]{0,25}(?:\s(?:on|at))?\s\0)
    """,
    "电话 手机 座机 热线 致电 拨打 联系 传真",
)
_BEFORE_A_PERSON = cue(
    r"""
    ask ping cc dm thanks?(?:\sto|\syou)? kudos(?:\sto)? credit(?:\sgoes)?\sto contact tell told
    (?:talk|speak|spoke|escalate|assign|hand|reach\sout)\w{0,3}(?:\sit|\sout)?\s(?:to|with)
    (?:check|pair|confirm|sync|agree)\w{0,3}\swith according\sto per notify h/t courtesy\sof
    (?:review|approval|sign-off|tip|advice|help|ok)\sfrom reviewer assignee maintainer
    (?:report|review|approv|suggest|found|spott|writt|own|maintain|request)\w{0,2}\sby
    """,
    "感谢 谢谢 联系 请教 询问 通知 抄送 找 问",
)
_AFTER_A_PERSON = cue(
    r"""
    said says pointed suggested noticed noted mentioned found reported explained confirmed asked
    told wrote prefers wants knows owns maintains approved? reviewed recommended spotted thinks
    (?:on|in)\s(?:slack|teams|discord|twitter|telegram) (?:from|in|on)\sthe\s\w{2,20}\steam
    """,
    "说 指出 提到 建议 发现 负责 确认",
)
_PERSON_TALK = rf"{_BEFORE_A_PERSON}\W{{0,3}}{HERE}|{HERE}\W{{0,2}}{_AFTER_A_PERSON}"
_TEAM_TALK = cue("codeowners team reviewers? our private internal", "团队 私有 内部")
_CODE_TALK = cue(
    """
    decorat(?:e|or|ion) annotat(?:e|ion) directive pragma attribute macro modifier at-rule syntax
    function method class variable argument import install package alias jsdoc javadoc docstring
    css sass scss template selector sql parameter npm npx dist-tag curl array operator
    """,
    "装饰器 注解 指令 函数 方法",
)
_HANDLE = r"(?<![\w@/.$%)\]}>\\-])@(?P<it>[A-Za-z][\w-]{1,38}(?:\.[a-z]\w{1,20}){0,2})"
_NAME = r"(?:[A-Z]')?[A-Z][a-zà-ÿ]{1,20}(?:-?[A-Z][a-zà-ÿ]{1,20})?"
_FULL_NAME = rf"{_NAME}(?: (?:[A-Z]\. |v[ao]n |de[rl]? ){{0,2}}{_NAME}){{1,2}}"
_ANY_NAME = rf"(?P<it>{_FULL_NAME}|{_NAME})\b"
_CHINESE_NAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶苏魏吕丁沈姚卢]"
    "[一-鿿]{1,2}?"
)
_TITLE = one_of(r"""
    colleague coworker co-worker teammate boss (?:my|our)\s(?:manager|lead) my\sname\sis mrs?\. ms\.
    dr\. prof\. (?:author|committer|reviewer|assignee|maintainer|owner|contact|[a-z-]{2,12}-by):
""")


def _is_personal_address(address: str) -> bool:
    mailbox, _, domain = address.lower().rpartition("@")
    labels = domain.split(".")
    robot = mailbox in _ROBOTS and (mailbox == "git" or is_public_owner(labels[-2]))
    stand_in = is_generic(mailbox) and (labels[0] == "gmail" or is_public_owner(labels[-2]))
    versioned = re.fullmatch(r"v?[\d.]+\.\w+|openssh\.com|libssh\.org", domain)
    return not (
        labels[-1] in _FILE_TYPES or robot or stand_in or versioned or is_example_domain(domain)
    )


def _is_phone(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    date_or_version = re.match(r"(?:19|20)\d\d[-./][01]\d[-./]|\d+\.\d+$|\d+\.\d\.", number)
    return 7 <= len(digits) <= 15 and len(set(digits)) > 2 and not date_or_version


def _is_handle(name: str) -> bool:
    first = re.split(r"[._/-]", name.lower())[0]
    return not (first in _CODE_WORDS or is_public_owner(first) or is_generic(name))


def _is_plain_handle(name: str) -> bool:
    """With no cue, leave what is spelt as code is: `Capitalised`, `snake_case` or as English."""
    code = re.search(r"[A-Z]|_\D|(?:able|ing|tion|ment|ize|ed|er|or|s|method|property)$", name)
    return len(name) > 3 and not code and _is_handle(name)


def _is_person(name: str) -> bool:
    parts = name.lower().split()
    known = any(part in _NOT_NAMES or is_public_owner(part) for part in parts)
    return not (known or is_generic(name) or is_generic(parts[0]) and len(parts[0]) > 4)


RULES = [
    Rule(
        "email",
        r"(?<![\w.+%-])\w[\w.+%'-]{0,63}@(?:[\w-]{1,63}\.){1,6}[A-Za-z]{2,24}\b(?![-@(]|\.\w)",
        lambda address: _is_personal_address(address),
    ),
    Rule(
        "email",
        r"\b\w[\w.+-]{0,63}(?:%40|＠)(?:[\w-]{1,63}\.){1,4}[a-z]{2,6}\b",
        lambda address: "example" not in address,
    ),
    Rule(
        "email",
        r"(?i)\b\w[\w.+-]{0,40}(?: ?[\[({]at[\])}] ?| at (?=[\w-]{1,40} dot ))[\w-]{1,40}"
        r"(?:(?:\.| ?[\[({]dot[\])}] ?| dot )[a-z]{2,20}){1,3}\b",
    ),
    Rule(
        "phone",
        r"(?<![\w.+)\]])\+[1-9](?:[ .()-]{0,2}\d){8,14}(?!\d)",
        _is_phone,
        unless=rf"@@|{cue('offset integer int overflow')}",
    ),
    Rule(
        "phone",
        r"(?<![\w.-])(?:\(\d{2,5}\) ?\d{3,5}[ .-]?\d{3,4}|(?:1-)?[2-9]\d\d([.-])\d{3}\1\d{4})(?![.-]?\d)",
    ),
    Rule(
        "phone",
        r"(?<![\w.:-])(?:86[ -]?)?1[3-9]\d([ -]?)\d{4}\1\d{4}(?!\w|[.-]\d)",
        _is_phone,
        unless=cue("bytes? size timestamp epoch id", "字节 时间戳"),
    ),
    # National numbers start with a trunk zero, which no quantity does.
    Rule(
        "phone",
        r"(?<![\w.:/-])(?<!\d )0[1-9]\d{0,3}(?:[ -]\d{3,4}[ -]?\d{3,4}|(?:[ .]\d\d){4})(?![ .-]?\d)",
    ),
    Rule(
        "phone",
        r"(?<![\w.:/=-])\(?\d(?:[ .()/-]{0,2}\d){6,14}(?!\w|[.-]\d)",
        _is_phone,
        near=_PHONE_TALK,
    ),
    Rule(
        "id",
        r"(?<![\w-])(?:\d{3}-\d\d-\d{4}|[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX])(?![\w-])",
    ),
    Rule(
        "user", rf"{_HANDLE}(?![\w(/-])", _is_handle, near=_PERSON_TALK.replace(HERE, f"@?{HERE}")
    ),
    Rule("user", rf"(?<!`){_HANDLE}(?![\w(/=:-]|\.\w)", _is_plain_handle, unless=_CODE_TALK),
    Rule(
        "team",
        r"(?<![\w/])@(?P<it>[\w-]{2,39}/[\w-]{1,60})",
        _is_handle,
        near=f"{_TEAM_TALK}|{_PERSON_TALK}",
    ),
    Rule(
        "user",
        r"(?:<@|\b(?:linkedin\.com/in|twitter\.com|x\.com|t\.me)/)(?P<it>[\w-]{3,60})",
        _is_handle,
    ),
    Rule(
        "user",
        r"(?:微信号?|QQ号?|钉钉号?|工号|用户名)[ :：是为]{0,3}(?P<it>[A-Za-z\d][\w-]{4,30})",
        is_specific,
    ),
    Rule("name", rf"\b(?P<it>{_FULL_NAME})\"? ?[<(](?:[\w.+-]{{1,64}}@|@\w)", _is_person),
    Rule("name", rf"\b(?i:{_TITLE}),? {_ANY_NAME}", _is_person),
    Rule(
        "name",
        rf"(?:user\.name|_(?:AUTHOR|COMMITTER)_NAME|--author)[ =]{{1,3}}[\"']?{_ANY_NAME}",
        _is_person,
    ),
    Rule("name", rf"(?i:{_BEFORE_A_PERSON}),? (?P<it>{_FULL_NAME})\b", _is_person),
    Rule("name", rf"\b(?P<it>{_FULL_NAME}) (?i:{_AFTER_A_PERSON})", _is_person),
    Rule(
        "name",
        rf"\b(?i:ask|asked|ping|cc|talk to|check with|kudos to) {_ANY_NAME}",
        _is_person,
        unless=rf"{HERE} (?:for (?:the|a|its)|to|whether|which|what)\b",
    ),
    Rule(
        "name",
        rf"\b(?P<it>{_NAME}) (?:pointed out|told (?:me|us)|(?:from|on) (?:the|our) \w{{2,20}} team)",
        _is_person,
    ),
    Rule(
        "name",
        rf"(?:同事|联系人|负责人|作者|感谢|联系|请教|找|问)[:：是]?(?P<it>[老小]?{_CHINESE_NAME})(?=[，。、；\s]|$|确认|审批|处理|开通|申请|帮|要|说|的|指出|提)",
    ),
    Rule("name", r"(?<![\w@])@(?P<it>[一-鿿]{2,3})(?![一-鿿])"),
]
