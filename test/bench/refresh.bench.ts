import assert from "node:assert/strict";
import { COMMON_PILLAR, commonPillar } from "../../src/lab/files.ts";
import { median, milliseconds, withLab } from "./support.ts";

const RUNS = 101;

export function measure() {
  return withLab(1, async (site) => {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      const server = `server${run}.lab.example`;
      site.write({ [`etc/${COMMON_PILLAR}`]: commonPillar(server) });
      times.push(await milliseconds(() => site.call("r1", "saltutil.refresh_pillar")));
      assert.equal(await site.call("r1", "pillar.get", "ntp:server"), server);
    }
    assert.match(await site.call("r1", "netmiko.send_command", "show login"), /Successful logins: 1$/m);
    return [
      {
        what: "a pillar refresh, from request to effect",
        value: median(times),
        unit: "ms",
        target: 20,
        detail: `median of ${RUNS}; fastest ${Math.min(...times).toFixed(1)} ms, slowest ${Math.max(...times).toFixed(1)} ms`,
      },
    ];
  });
}
