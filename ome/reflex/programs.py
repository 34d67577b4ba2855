"""What kind of work a shell command is, and the few of its words that may be kept."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ome.reflex.masking import SECRET_CUES, digest, is_plain, parts

IDLE, PROBE, RUN = "idle", "probe", "run"


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_PROGRAMS = {
    IDLE: _words("""cd pushd popd echo printf true false set pwd sleep wait exit for done fi
        sudo doas env command exec nohup time nice timeout stdbuf xargs watch npx eval"""),
    "read": _words("""cat head less more nl wc sed awk cut sort uniq tr tee jq yq ls tree stat file
        diff cmp which type printenv test [ [[ realpath readlink basename dirname bat xxd"""),
    "search": _words("grep egrep rg ag ack find fd"),
    PROBE: _words("""tail curl wget ping nc ps pgrep lsof ss netstat dig nslookup pg_isready date
        journalctl squeue sacct qstat nvidia-smi top df du free jobs"""),
    "test": _words("pytest unittest tox nox jest vitest mocha rspec phpunit pest ctest bats"),
    "lint": _words("""ruff mypy pyright flake8 pylint eslint tsc biome rubocop phpstan shellcheck
        golangci-lint staticcheck swiftlint ktlint tflint pre-commit stylelint"""),
    "build": _words("gcc g++ cc clang clang++ javac rustc ninja webpack msbuild"),
}
# These take the name of a job, such as `make test`.
_RUNNERS = _words("""npm pnpm yarn bun deno make just task cargo go mvn mvnw gradle gradlew dotnet
    rake rails mix composer swift flutter dart bazel sbt nx turbo ng vite next xcodebuild cmake zig
    playwright cypress terraform manage.py artisan""")
# These can start any other program, such as `uv run pytest`.
_LAUNCHERS = _words("""uv uvx poetry pipenv pdm hatch conda bundle docker docker-compose podman
    python py node ruby php perl bash sh zsh tsx""")
_WITH_SUBCOMMANDS = _words("""git gh glab pip pipx apt apt-get brew gem kubectl helm systemctl
    service aws gcloud az prisma alembic nvm pyenv rustup pod fly vercel""")
_JOBS = {
    "test": _words("test tests spec e2e nextest verify unittest"),
    "lint": _words("lint check typecheck clippy vet analyze validate"),
    "build": _words("build compile assemble package"),
}
_CHANGES = _words("install add remove uninstall sync update upgrade up start restart pull")
_VERBS = _CHANGES | _words("stop down init setup reset seed migrate generate clean")
_QUERIES = _words("""status get describe view list ls logs log ps inspect checks watch wait show
    info health poll ping ready""")
_GIT_READS = _words("status diff log show blame grep ls-files rev-parse reflog")
_SENDS = ("-X", "-d", "-F", "-T", "-o", "-O", "--data", "--json", "--request", "--form")
_SWITCHES = ("-d", "-y", "-g", "-q", "-m", "-r", "-D", "-U", "--dev", "--save-dev", "--rm")
_MOST_WORDS = 4


class Invocation(NamedTuple):
    category: str
    outline: str
    options: list[str]
    program: str
    target: str


def read_invocation(words: Sequence[str], script_path: Callable[[str], str]) -> Invocation:
    """`script_path` gives a word back if it names a file of the project."""
    name = _unversioned(words[0])
    operands = [word for word in words[1:] if not word.startswith("-")]
    category, program, used = _categorise(name, operands, words)
    rest = [word for word in operands[used:] if word not in (".", "./...")]
    flags = (word.partition("=")[0] for word in words[1:] if word.startswith("-"))
    options = [f for f in flags if is_plain(f.lower()) and (len(f) == 2 or f[1:2] == "-")]
    outline = _outline(name, words, used if category in _JOBS else _MOST_WORDS, script_path)
    options = [flag for flag in options if flag not in outline.split()][:6]
    return Invocation(category, outline, options, program, digest(*rest) if rest else "")


def _unversioned(name: str) -> str:
    return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name


def _categorise(name: str, operands: list[str], words: Sequence[str]) -> tuple[str, str, int]:
    """Also the program that does the work, and how many operands it took to name it."""
    if words[-1] in ("--version", "--help"):
        return "read", name, 0
    for category, programs in _PROGRAMS.items():
        if name in programs:
            sends = name in ("curl", "wget") and any(
                word.startswith(_SENDS) and after not in ("/dev/null", "GET")
                for word, after in zip(words, [*words[1:], ""], strict=True)
            )
            return RUN if sends else category, name, int(operands[:1] == ["check"])
    if name == "git":
        return ("read" if _GIT_READS.intersection(operands[:2]) else RUN), name, 0
    if name in _LAUNCHERS or name in _RUNNERS or name not in _WITH_SUBCOMMANDS:
        leading = operands[:5] if name in _LAUNCHERS or name in _RUNNERS else []
        for used, word in enumerate([name, *leading]):
            word = word.rpartition("/")[2]
            if (
                word in _CHANGES
                or word in SECRET_CUES
                or " " in word
                or (used and word in _QUERIES)
            ):
                break
            for category, jobs in _JOBS.items():
                if word in _PROGRAMS[category]:
                    return category, word, used
                if _names_a_job(word, jobs):
                    return category, name if name in _RUNNERS and name != "make" else word, used
    if name == "make" and not operands:
        return "build", name, 0
    said = {part for word in [name, *operands[:3]] if " " not in word for part in parts(word)}
    is_query = bool(said & _QUERIES) and not said & _VERBS
    return PROBE if is_query else RUN, name, 0


def _names_a_job(word: str, jobs: frozenset[str]) -> bool:
    said = parts(word)
    is_camel = any(word.startswith(job) and word[len(job) :][:1].isupper() for job in jobs)
    # `check_status.sh` asks how something else is doing.
    return is_camel or (not jobs.isdisjoint(said) and _QUERIES.isdisjoint(said))


def _outline(name: str, words: Sequence[str], most: int, script_path: Callable[[str], str]) -> str:
    """The program and its subcommands. A word that could be a value ends it."""
    if not is_plain(words[0]):
        return "a command"
    kept, is_known = [words[0]], name in _RUNNERS | _LAUNCHERS | _WITH_SUBCOMMANDS
    for before, word in pairwise(words):
        if len(kept) - ("-m" in kept) > most or any(cue in before for cue in SECRET_CUES):
            break
        if word.startswith("-"):
            kept += [word] if word == "-m" and name in ("python", "py") else []
        elif before.startswith("-") and (before not in _SWITCHES or name == "git"):
            break
        elif script_path(word) or word in _VERBS:
            kept.append(word)
            is_known = is_known and word.rpartition("/")[2] in _RUNNERS | _VERBS
        elif is_known and is_plain(word):
            kept.append(word)
            is_known = word not in ("set", "config")
        else:
            break
    return " ".join(kept)
