"""Compiles a template's file and parses a text with it, for each request."""
import json
import sys
import time

import textfsm

for line in sys.stdin:
    request = json.loads(line)
    began = time.perf_counter()
    for path in request["templates"]:
        with open(path) as template:
            records = textfsm.TextFSM(template).ParseTextToDicts(request["text"])
    taken = 1000 * (time.perf_counter() - began)
    lowered = [{key.lower(): value for key, value in record.items()} for record in records]
    print(json.dumps({"ms": taken, "records": lowered if request["show"] else None}), flush=True)
