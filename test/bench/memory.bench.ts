import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { childrenOf, mebibytes, withLab } from "./support.ts";

const PROXIES = 10;
const IDLE_SECONDS = 15;

export function measure() {
  return withLab(PROXIES, async (site, lab) => {
    const proxies = childrenOf(lab).filter((pid) =>
      readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("--proxyid"),
    );
    assert.equal(proxies.length, PROXIES);
    for (let number = 1; number <= PROXIES; number++)
      assert.equal(await site.call(`r${number}`, "test.ping"), true);
    const mean = (field) => proxies.reduce((sum, pid) => sum + mebibytes(pid, field), 0) / PROXIES;
    const atFirst = mean("Pss");
    await pause(IDLE_SECONDS * 1000);
    return [
      {
        what: `PSS per idle SSH proxy, ${PROXIES} running`,
        value: mean("Pss"),
        unit: "MiB",
        target: 20,
        detail: `after ${IDLE_SECONDS} s idle, with ${mean("Private_Dirty").toFixed(1)} MiB private; ${atFirst.toFixed(1)} MiB just after the first ping`,
      },
    ];
  });
}
