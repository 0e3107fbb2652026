// The line of progress, on a terminal that `script` provides.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { readXlsx } from "../../src/tables/read-xlsx.ts";
import { DIST, PLAIN_NODE, Site } from "../support/site.ts";

const ERASE = "\r\x1b[K";

describe("long work on a terminal", () => {
  let site;
  before(async function () {
    if (spawnSync("script", ["--version"]).status !== 0) this.skip();
    site = await Site.start();
  });
  after(() => site?.close());

  async function screenOf(command, words) {
    const line = `"${process.execPath}" "${join(DIST, `${command}.js`)}" -c etc ${words}`;
    const options = { cwd: site.dir, env: { ...process.env, ...PLAIN_NODE, TERM: "xterm", NO_COLOR: "1" } };
    return (await promisify(execFile)("script", ["-qec", line, "/dev/null"], options)).stdout;
  }

  it("shows its progress, and erases that before the result", async () => {
    const parts = (await screenOf("brine", "r1 test.sleep 2")).split(ERASE);
    assert.match(parts[1], /^\[\d+ s\] .*0 of 1/);
    assert.equal(parts.at(-1), "r1:\r\n    True\r\n");
  });

  it("shows it before a comparison of files, which has no pauses", async () => {
    site.write({ "a.cfg": "hostname a\n", "b.cfg": "hostname b\n" });
    const parts = (await screenOf("brine-call", "--local netconfig.compare a.cfg b.cfg platform=ios")).split(
      ERASE,
    );
    assert.match(parts.at(-2), /running netconfig.compare$/);
    assert.match(parts.at(-1), /^local:/);
  });

  it("says that it is making a large workbook, and leaves what was cut on the screen", async () => {
    const row = Object.fromEntries([..."abcdefghijklmnopqrstu"].map((name, at) => [name, at]));
    site.write({
      "salt/rows.json": JSON.stringify([{ ...row, a: "x".repeat(40_000) }, ...Array(9999).fill(row)]),
    });
    const words =
      "r1 slsutil.renderer salt://rows.json default_renderer=json --out=xlsx --out-file=rows.xlsx";
    const parts = (await screenOf("brine", words)).split(ERASE);
    assert.match(parts.at(-2), /making a workbook of 10000 rows$/);
    assert.match(parts.at(-1), /^1 cell\(s\) were cut/);
    const [{ rows }] = await readXlsx(readFileSync(site.path("rows.xlsx")), "rows.xlsx");
    assert.equal(rows.length, 10_001);
  });
});
