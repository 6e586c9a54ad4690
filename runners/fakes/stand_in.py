"""Stands in for a Python script."""

import os
import sys

if __name__ == "__main__":
    os.execv("/bin/sh", ["sh", "/corral/act.sh", sys.executable, *sys.argv[1:]])
