class Tally:
    def __init__(self):
        self._count = 0

    def add(self, amount: int):
        self._count += amount

    def total(self):
        return self._count


async def later(n: int):
    return n * 2


def twice(word: str):
    yield word.upper()


def mark(items: list[str]):
    items.append("seen")


def need(name: str):
    if not name:
        raise ValueError("A name is needed")
