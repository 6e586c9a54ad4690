class TooLate(Exception):
    def __init__(self, state=None):
        self.state = state


def cancel(order, mail, folder):
    if order["state"] != "open":
        raise TooLate(state=order["state"])
    mail.send(order["email"], subject="cancelled")
    (folder / "receipt.txt").write_text(str(order["id"]))
    print("cancelled", order["id"])


def fee_for(order, rates):
    return 0 if order["total"] >= 5000 else rates.flat
