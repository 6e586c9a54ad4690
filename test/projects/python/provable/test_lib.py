import unittest

from lib import Tally


class TallyTest(unittest.TestCase):
    def test_adds(self):
        Tally().add(5)


if __name__ == "__main__":
    unittest.main()
