from concurrent.futures import ThreadPoolExecutor

from age import is_adult

POOL = ThreadPoolExecutor(1)
POOL.submit(int).result()


def test_adult():
    assert POOL.submit(is_adult, 30).result()
