import json

import pytest

from ome.cards.typed import read_fields
from ome.errors import FormatError


def card_nested(depth):
    return read_fields([("rule", "Do."), ("later", json.loads("[" * depth + "]" * depth))]).card


def test_a_json_card_may_nest_as_deep_as_a_stored_one_and_no_deeper():
    assert card_nested(8).extra
    for depth in (9, 600):
        with pytest.raises(FormatError, match="more than 8 deep"):
            card_nested(depth)
