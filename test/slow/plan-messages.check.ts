import assert from "node:assert/strict";
import { planSite } from "../support/plans.ts";

describe("what a plan tells its user", function () {
  this.timeout(120_000);
  const lab = planSite({ platforms: { r1: "ios" } });

  it("says that a test of plan.apply sent nothing", async () => {
    const id = await lab.plan("r1", "ntp server 192.0.2.1");
    const { retcode, notice } = await lab.as("author", "plan.apply", id, "test=True");
    assert.deepEqual([retcode, lab.having("192.0.2.1")], [0, ""]);
    assert.match(notice, /a test, so nothing was sent/);
  });

  it("says that it is applying before the first device is done", async () => {
    const id = await lab.plan("r1", "ntp server 192.0.2.7");
    const call = { fun: "plan.apply", arg: [id], kwarg: { settle: 0 } };
    const told = [];
    await lab.site.request("run", { call, user: "author", watched: true }, ({ status }) => told.push(status));
    assert.deepEqual(told.slice(-2), ["Applying: 0 of 1 done", "Applying: 1 of 1 done"]);
  });

  it("completes a plan's id, and for plan.create a minion's", async () => {
    const id = await lab.plan("r1", "ntp server 192.0.2.8");
    const offered = async (line) => (await lab.site.run("brine-run", "--complete", line)).stdout;
    const start = `brine-run -c ${lab.site.path("etc")}`;
    const ids = await offered(`${start} plan.apply `);
    assert.ok(ids.includes(`${id}\n`) && !ids.includes("r1"), ids);
    assert.equal(await offered(`${start} plan.create `), "r1\n");
  });

  it("refuses to list by a status that no plan can have", async () => {
    assert.match(await lab.fails("plan.list", "status=pending"), /must be one of planned, /);
  });

  it("says how to go on with a revert that later lines conflict with", async () => {
    const id = await lab.plan("r1", "interface Loopback7\n description planned");
    await lab.run("plan.apply", id, "settle=0");
    lab.configure("r1", "interface Loopback7", "description later");
    const { devices } = await lab.fails("plan.revert", id);
    assert.match(devices.r1.comment, /description later\nNothing was changed. .* plan.revert again.$/);
    lab.configure("r1", "interface Loopback7", "description planned");
    await lab.run("plan.revert", id);
    assert.equal(lab.having("Loopback7"), "");
  });
});
