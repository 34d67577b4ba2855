"""Print 9,900 cards that apply to nothing, to see what a large library does to recall.

Each is ten random words from Python's language reference, so many match a prompt by chance.
"""

import json
import random
import re
from pydoc_data.topics import topics

words = sorted(set(re.findall(r"\b[a-z]{5,}\b", " ".join(topics.values()))))
chance = random.Random(0)
for number in range(9900):
    print(json.dumps({"key": f"filler-{number}", "rule": " ".join(chance.sample(words, 10))}))
