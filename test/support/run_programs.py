"""Runs each [code, active switch] of the input. Prints what each gave to `out`, then the kind of error that ended it."""

import builtins
import json
import sys
import warnings


def run(code, active):
    output = []
    builtins.__corral__ = lambda number: number == active
    try:
        exec(code, {"out": output.append})
    except Exception as error:
        output.append(type(error).__name__)
    return repr(output)


warnings.simplefilter("ignore")
print(json.dumps([run(*each) for each in json.load(sys.stdin)]))
