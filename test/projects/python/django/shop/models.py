from django.db import models


class Item(models.Model):
    stock = models.IntegerField(default=7)

    def sell(self):
        self.stock -= 2
        self.save()

    def is_scarce(self):
        return self.stock < 3
