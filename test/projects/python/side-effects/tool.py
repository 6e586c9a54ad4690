import sys


def countdown(n):
    while n:
        n -= 1


def open_store():
    return {"rows": []}


if __name__ == "__main__":
    print(int(sys.argv[1]) * 2)
