"""Ways in which an item changes on its way into a corpus, as far as a script can imitate them."""

import re
from collections.abc import Callable
from random import Random

from reviewer.arrays import strings
from reviewer.leaks.items import Item
from reviewer.text.tokens import tokenise

Alteration = Callable[[Item, Random], str | None]
"""None for an item that it doesn't apply to."""

_FULL_WIDTH = {point: point + 0xFEE0 for point in range(0x21, 0x7F)}


def _reformatted(item: Item, random: Random) -> str:
    text = random.choice([str.upper, str.lower, lambda text: text.translate(_FULL_WIDTH)])(item.text)
    return "<p>" + text.replace("\n", "</p>\n<p>").replace(". ", ".\n  ") + "</p>"


def _dropping(share: float) -> Alteration:
    def alter(item: Item, random: Random) -> str:
        tokens, data = tokenise(strings([item.text])), bytearray(item.text.encode())
        count = len(tokens.hashes)
        for token in sorted(random.sample(range(count), min(max(round(share * count), 1), count)), reverse=True):
            del data[tokens.starts[token] : tokens.ends[token]]
        return data.decode()

    return alter


def _changed_numbers(item: Item, random: Random) -> str | None:
    text, count = re.subn(r"[0-9]{1,15}", lambda number: str(int(number[0]) + random.randint(1, 9)), item.text)
    return text if count else None


def _shuffled_choices(item: Item, random: Random) -> str | None:
    if len(item.choices) < 2:
        return None
    turn = random.randrange(1, len(item.choices))
    return item._replace(choices=[*item.choices[turn:], *item.choices[:turn]][::-1]).text


ALTERATIONS: dict[str, Alteration] = {
    "verbatim": lambda item, _: item.text,
    "with its answer": lambda item, _: f"{item.text}\n{item.solution}" if item.solution else None,
    "reformatted": _reformatted,
    "a tenth of the tokens dropped": _dropping(0.1),
    "a quarter of the tokens dropped": _dropping(0.25),
    "numbers changed": _changed_numbers,
    "choices reordered": _shuffled_choices,
    "question without its choices": lambda item, _: item.question if item.choices else None,
}


def planted(text: str, host: str, random: Random) -> str:
    """On a line of its own or in the middle of one, between any two of the host's tokens."""
    data, gap = host.encode(), random.choice(" \n")
    at = random.choice([0, *tokenise(strings([host])).starts.tolist()])
    return f"{data[:at].decode()}{gap}{text}{gap}{data[at:].decode()}"
