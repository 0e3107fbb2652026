import assert from "node:assert/strict";
import { changeSite, statesOf } from "../support/changes.ts";

for (const platform of ["ios", "eos"])
  describe(`the states of one run on ${platform}`, () => {
    const lab = changeSite({ platform });
    const diffs = async (sls) => (await lab.run("state.apply", sls)).map(({ changes }) => changes.diff ?? "");

    it("each begin with what the one before left, and not with what it only tried", async () => {
      const [a, b] = ["ntp server a", "ntp server b"];
      const sls = statesOf(a, a, [b, { test: true }], b, `no ${a}`, a, b);
      assert.deepEqual(await diffs(sls), [`+${a}`, "", `+${b}`, `+${b}`, `-${a}`, `+${a}`, ""]);
      assert.deepEqual(lab.servers(), ["a b", "a b"]);
    });

    it("see an operator's edit, and an edited template, since the last run", async () => {
      const sls = { s: { "netconfig.managed": [{ template_name: "salt://ntp.jinja" }] } };
      lab.site.write({ "salt/ntp.jinja": "ntp server a" });
      assert.deepEqual([await diffs(sls), await diffs(sls)], [["+ntp server a"], [""]]);
      lab.configure("no ntp server a");
      assert.deepEqual(await diffs(sls), ["+ntp server a"]);
      lab.site.write({ "salt/ntp.jinja": "ntp server b" });
      assert.deepEqual(await diffs(sls), ["+ntp server b"]);
    });

    it("read the config once if they change nothing, and list sessions once for that and for each state", async () => {
      const sls = statesOf("ntp server a", "ntp server b", "ntp server c");
      await diffs(sls);
      lab.router.commands.length = 0;
      assert.deepEqual(await diffs(sls), ["", "", ""]);
      const sent = (pattern) => lab.router.commands.filter((command) => pattern.test(command)).length;
      assert.equal(sent(/^show running-config/), 1);
      assert.equal(sent(/^show configuration sessions/), platform === "eos" ? 4 : 0);
    });
  });
