"""Finding the account name in a home folder, a shell prompt or a login."""

from ome.privacy.generic import is_specific
from ome.privacy.rules import HERE, Rule, cue, one_of

_SLASH = r"(?:[/\\]{1,4}|(?i:%2F|%5C))"
_ACCOUNT = r"[^\x00-/:-@\[-^`{-\x7f，。；、）](?:[^\x00-,/:-@\[-^`{-}，。；、）]{0,39})(?<![.-])"
_SPACED = rf"{_ACCOUNT}(?:(?: |%20|\\ ){_ACCOUNT}){{1,2}}(?=[/\\\"])"
_OWNER = rf"(?P<it>(?=[A-Z]){_SPACED}|{_ACCOUNT})"
# A folder called home anywhere else is a page of an app, as in src/pages/home/index.tsx.
_MOUNT = one_of(r"""
    (?<![\w.@~*>}\])-]) (?<=\s-[vILo]) (?<![\w.])[/\\](?:var|usr|export|mnt|nfs|net|data|afs|gpfs|lustre|Volumes|srv|cygwin\d{0,2}|msys\d{0,2})(?:/[\w.-]{1,30}){0,2}
    wsl(?:\$|\.localhost)[/\\]{1,2}[\w.-]{1,30} \\\\[\w.-]{1,40} (?<=%2F) (?<=%3[AD])
""")
_ROUTE = cue("route url endpoint page redirect GET POST", "路由 页面") + rf"[^,;]{{0,20}}{HERE}"
_HOME_CONTENT = r"(?:\.[a-z]|(?i:Desktop|Documents|Downloads|Library|AppData)\b)"


def _is_account(name: str) -> bool:
    return is_specific(name) and not name.endswith((".html", ".tsx", ".js", ".vue", ".py", ".php"))


RULES = [
    Rule(
        "user",
        rf"{_MOUNT}{_SLASH}home(?:s|\d{{1,2}})?{_SLASH}(?:(?:[a-z]|users|staff)/)?(?P<it>{_ACCOUNT})",
        _is_account,
        unless=_ROUTE,
    ),
    Rule(
        "user",
        rf"(?:{_MOUNT}|/[a-z]|/Data|/host_mnt){_SLASH}Users{_SLASH}{_OWNER}",
        _is_account,
        unless=_ROUTE,
    ),
    Rule(
        "user",
        rf"(?i:(?:\b[a-z]:|/mnt/[a-z]){_SLASH}users|Documents and Settings){_SLASH}{_OWNER}",
        _is_account,
    ),
    Rule("user", rf"(?i:home|users){_SLASH}(?P<it>{_ACCOUNT}){_SLASH}{_HOME_CONTENT}", _is_account),
    Rule(
        "user",
        rf"(?<![\w.])/(?:run/media|scratch|u|var/mail|var/spool/(?:mail|cron(?:/crontabs)?)|nix/var/nix/profiles/per-user)/(?P<it>{_ACCOUNT})",
        _is_account,
    ),
    Rule("user", rf"(?<![\w.])/media/(?P<it>{_ACCOUNT})/[A-Z]", _is_account),
    # Tools flatten a path into one name, or put the account into their temporary folder's.
    Rule(
        "user",
        r"(?:(?<![A-Za-z\d]{2})-(?:Users|home)-|pytest-of-|hsperfdata_)(?P<it>[A-Za-z][\w.]{1,30}\w)",
        _is_account,
    ),
    Rule(
        "user",
        r"(?<![\w~.-])~(?P<it>[a-z][\w.-]{1,30})/",
        _is_account,
        unless=cue("import sass scss webpack alias"),
    ),
    Rule("user", r"\b(?:cd|ls) ~(?P<it>[a-z][\w-]{1,30})", _is_account),
    Rule("org", r"OneDrive(?: - |-)(?P<it>[^/\\\n<]{2,40})[/\\]", lambda name: name != "Personal"),
    Rule(
        "login",
        r"(?<![\w.-])[a-z][\w.-]{0,31}@[A-Za-z][\w-]{1,62}(?=:[~/]| [~%]| MINGW| [\w~-]{1,40}(?:\]| %))",
        is_specific,
    ),
    Rule(
        "login",
        r"\b(?:ssh|scp|sftp|mosh|rsync|ssh-copy-id) (?:[^\s@]{1,60} ){0,5}(?P<it>(?!git@)[a-z][\w.-]{0,31}@[A-Za-z][\w-]{1,62})(?![\w-]|\.\w)",
        is_specific,
    ),
    Rule("user", r"(?<![\w.-])(?P<it>[a-z][\w.-]{1,31})@(?:<ip>|<host>)", _is_account),
    Rule("user", r"://(?P<it>[\w.-]{2,40}):<\w{1,10}>@", _is_account),
    Rule(
        "user",
        r"\b(?:USER(?:NAME)?=|LOGNAME=|uid=\d{1,6}\()(?P<it>[a-z][\w.-]{1,30}\w)",
        _is_account,
    ),
]
