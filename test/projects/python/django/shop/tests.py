from django.test import TestCase

from shop.models import Item


class ItemTests(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.item = Item.objects.create()

    def test_selling_is_saved(self):
        self.item.sell()
        self.assertEqual(Item.objects.get().stock, 5)

    def test_plenty(self):
        self.assertIs(Item.objects.get().is_scarce(), False)
