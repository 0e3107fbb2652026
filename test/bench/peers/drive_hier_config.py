"""Gives the commands, and then the diff, that take one IOS config to another."""
import gc
import json
import sys
import time
from pathlib import Path

from hier_config import Platform, WorkflowRemediation, get_hconfig_driver, get_hconfig_fast_load

driver = get_hconfig_driver(Platform.CISCO_IOS)


def lines_of(config):
    return [line.cisco_style_text() for line in config.all_children_sorted()]


for line in sys.stdin:
    # The last run must not be paid for in this one.
    workflow = None
    gc.collect()
    began = time.perf_counter()
    workflow = WorkflowRemediation(
        *(get_hconfig_fast_load(driver, Path(path).read_text(encoding="utf8")) for path in json.loads(line))
    )
    commands = lines_of(workflow.remediation_config)
    for_commands = 1000 * (time.perf_counter() - began)
    assert "\n".join(workflow.running_config.unified_diff(workflow.generated_config))
    taken = 1000 * (time.perf_counter() - began)
    answer = {"ms": taken, "forCommands": for_commands, "commands": commands}
    print(json.dumps(answer), flush=True)
