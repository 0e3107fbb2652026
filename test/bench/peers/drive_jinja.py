"""Compiles and renders each template that it is sent, with the variables that it was last sent."""
import hashlib
import ipaddress
import json
import sys
import time

import jinja2


def ipaddr(text, query):
    interface = ipaddress.ip_interface(text)
    return str(interface.ip if query == "address" else interface.netmask)


environment = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
environment.filters["ipaddr"] = ipaddr

for line in sys.stdin:
    request = json.loads(line)
    if "variables" in request:
        variables = request["variables"]
        print("{}", flush=True)
        continue
    began, cpu = time.perf_counter(), time.process_time()
    text = environment.from_string(request["template"]).render(variables)
    ms, cpu = 1000 * (time.perf_counter() - began), 1000 * (time.process_time() - cpu)
    print(json.dumps({"ms": ms, "cpu": cpu, "digest": hashlib.sha256(text.encode()).hexdigest()}), flush=True)
