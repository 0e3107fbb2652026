import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkIdentities, startMixedPack } from "../support/mixed-pack.ts";
import { DIST } from "../support/site.ts";

const ROOT = join(DIST, "..");

describe("a fleet", function () {
  this.timeout(600_000);

  it("keeps every identity apart among 1,000 packed devices, a tenth of them broken", async () => {
    const { site, sound, routers, close } = await startMixedPack(1000, 10, { seconds: 300 });
    try {
      assert.equal(sound.length, 900);
      await checkIdentities(site, sound);
      assert.deepEqual(
        sound.filter((id) => routers[id].logins !== 1),
        [],
      );
    } finally {
      await close();
    }
  });

  it("ships units that systemd finds no fault in", function () {
    if (spawnSync("systemd-analyze", ["--version"]).status !== 0)
      return (console.log("Skipping the check of the units: systemd is not installed."), this.skip());
    assert.ok(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).files.includes("systemd"));
    const folder = mkdtempSync(join(tmpdir(), "brine-units-"));
    try {
      const units = readdirSync(join(ROOT, "systemd")).map((name) => {
        // The commands are not installed here, and systemd wants to find them.
        const text = readFileSync(join(ROOT, "systemd", name), "utf8");
        writeFileSync(
          join(folder, name),
          text.replace(/^ExecStart=(\S+)/m, (_, bin) => `ExecStart="${DIST}/${bin}.js"`),
        );
        return join(folder, name.replace("@", "@edge-1"));
      });
      assert.equal(units.length, 3);
      const { status, stderr } = spawnSync("systemd-analyze", ["verify", ...units], { encoding: "utf8" });
      assert.deepEqual([status, stderr.split("\n").filter((line) => line.includes("brine"))], [0, []]);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});
