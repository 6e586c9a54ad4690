"""Runs each [code, active switch] of the input. Prints what each gave to `out`, then the kind of error that ended it."""

import builtins
import json
import sys
import warnings
from collections import defaultdict


def run(code, active):
    output = []
    builtins.__corral__ = lambda number: number == active
    builtins.__corral_on__ = defaultdict(lambda: True)
    builtins.__corral_step__ = builtins.__corral_watch__ = lambda number: None
    try:
        exec(code, {"out": output.append})
    except Exception as error:
        output.append(type(error).__name__)
    return repr(output)


warnings.simplefilter("ignore")
print(json.dumps([run(*each) for each in json.load(sys.stdin)]))
