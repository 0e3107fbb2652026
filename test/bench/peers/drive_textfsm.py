"""Compiles a template's file and parses a text with it, for each request."""
import json
import statistics
import sys
import time

import textfsm

for line in sys.stdin:
    request = json.loads(line)
    times = []
    for path in request["templates"]:
        began = time.perf_counter()
        with open(path) as template:
            records = textfsm.TextFSM(template).ParseTextToDicts(request["text"])
        times.append(1000 * (time.perf_counter() - began))
    shown = records if request["show"] else []
    lowered = [{key.lower(): value for key, value in record.items()} for record in shown]
    print(json.dumps({"ms": statistics.median_high(times), "records": lowered}), flush=True)
