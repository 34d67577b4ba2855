"""How deep parsed JSON goes. What only just parses would overflow the stack of later code."""


def nests_deeper_than(most: int, value: object) -> bool:
    level = [value]
    for _ in range(most + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        level = [
            item for each in holders for item in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return False
    return True
