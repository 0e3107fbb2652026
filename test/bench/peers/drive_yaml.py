"""Loads a text with libyaml some number of times, for each request."""
import gc
import json
import sys
import time

import yaml

for line in sys.stdin:
    request = json.loads(line)
    # The last run must not be paid for in this one.
    value = None
    gc.collect()
    began = time.perf_counter()
    for _ in range(request["times"]):
        value = yaml.load(request["text"], yaml.CSafeLoader)
    taken = 1000 * (time.perf_counter() - began)
    print(json.dumps({"ms": taken, "value": value if request["show"] else None}), flush=True)
