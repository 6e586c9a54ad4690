import asyncio
import enum
import functools
from dataclasses import dataclass


@dataclass
class Box:
    side: int = 3

    @property
    def area(self):
        return self.side * self.side


class Level(enum.Enum):
    HIGH = 20

    def above(self, other):
        return self.value > other


@functools.lru_cache
def triple(n):
    return n + 2 * n


def adder(step=7):
    return lambda n: n - step


def evens(limit):
    yield from (n for n in range(limit) if n % 5)


async def later(n):
    await asyncio.sleep(0)
    return n << 4
