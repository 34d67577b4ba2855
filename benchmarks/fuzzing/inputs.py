"""Inputs that are nearly right, which get further into a parser than noise does."""

import json

TOKENS = [
    *(
        char.encode()
        for char in "[]{}:,-?&*!|>'\"#\n\t\r \\`$;()<=~/.\0\x1c\x85\xa0\u2028\ufeffe\u0301²İ😀"
    ),
    *b"--- ... null true ~ 1e999 NaN -0 \\ud800 \\u0000 \\n \xff \xed\xa0\x80 %YAML !!str".split(),
    *b"format: key: title: rule: guard: scope: commands: paths: action: projects: x: id:".split(),
    *b"$( $(( )) <<EOF <<< EOF 2>&1 && || $' -c -m -i -exec cd sudo env eval sh sed tee".split(),
    *b"find timeout python export curl git npm pytest function A=1 -- '' ~x -e".split(),
    b"9" * 5000,
    b"[" * 2000,
]
ODD_VALUES = [
    *(None, True, 0, -1, 10**30, 10**400, 1.5, float("inf"), float("nan"), -1e17, 1e15),
    *("", " ", "\0", "/\0", "~\0", "\ud800", "~\ud800", "/", "a" * 5000, "/a" * 3000, "[" * 2000),
    *([], {}, [None], [[]], [{}], ["\ud800"], {"type": "text"}, [{"type": "text", "text": 1}]),
    json.loads("[" * 600 + "]" * 600),
]
_ABSENT = object()


def mutated(samples, chance):
    data = bytearray(chance.choice(samples))
    for _ in range(chance.randint(0, 4)):
        at, other = chance.randint(0, len(data)), chance.choice(samples)
        start = chance.randint(0, len(other))
        pieces = chance.choice(TOKENS), other[start : start + 20], chance.randbytes(1), b""
        data[at : at + chance.choice((0, 0, 1, 8))] = chance.choices(pieces, (6, 1, 1, 1))[0]
    return chance.choice((b"", chance.randbytes(8))) + data  # see `edited`


def edited(documents, data):
    """One of the JSON documents with odd values in it. `data` says which, where and what."""
    choices, text = data[:8].ljust(8, b"\0"), data[8:].decode(errors="replace")
    document = json.loads(documents[choices[0] % len(documents)])
    values = [*ODD_VALUES, _ABSENT, *[text] * 10]
    for where, what in ((choices[2:4], choices[4]), (choices[5:7], choices[7]))[: choices[1] % 3]:
        if places := list(_places(document)):
            holder, key = places[int.from_bytes(where) % len(places)]
            if (value := values[what % len(values)]) is _ABSENT:
                del holder[key]
            else:
                holder[key] = json.loads(json.dumps(value))
    return document


def _places(holder, depth=0):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list) and depth < 10:
            yield from _places(holder[key], depth + 1)
