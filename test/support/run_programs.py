"""Runs each [code, active switch] of the input. Prints what each gave to `out`, then the kind of error that ended it.

With "trace" for a switch, it prints that and the mutants that changed no value.
"""

import builtins
import json
import sys
import tempfile
import warnings
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, "runners/python")
from corral_infection import Infection  # noqa: E402
from corral_runtime import attach  # noqa: E402


def run(code, active):
    output, infection = [], Infection(runtime)
    runtime.begin([] if active == "trace" else [active], active == "trace", 0)
    runtime.compare = infection.see
    try:
        exec(code, {"out": output.append, "__builtins__": builtins})
    except Exception as error:
        output.append(type(error).__name__)
    seen = infection.sightings
    return [repr(output), seen.uninfected, seen.nearest] if active == "trace" else repr(output)


with tempfile.TemporaryDirectory() as exchange:
    for name in ("state", "hits", "current"):
        Path(exchange, name).write_text("0 0\n")
    runtime = attach(exchange)
warnings.simplefilter("ignore")
print(json.dumps([run(*each) for each in json.load(sys.stdin)]))
