import unittest

from age import is_adult


class AgeTest(unittest.TestCase):
    def test_ages(self):
        for age, adult in [(30, True), (3, False)]:
            with self.subTest(age):
                self.assertEqual(is_adult(age), adult)

    @unittest.skip("not yet")
    def test_skipped(self):
        self.fail()
