import assert from "node:assert/strict";
import { apiSettings, as } from "../support/api.ts";
import { PlanSite, statuses } from "../support/plans.ts";

describe("a plan that restores a backup", function () {
  this.timeout(120_000);
  let lab;
  const backUp = async (id) => (await lab.site.call(id, "net.backup")).out.version;
  before(async () => {
    const master = await apiSettings({
      ann: [{ r1: ["net.restore"] }, { r2: ["net.load_config"] }, "@plan"],
    });
    lab = await PlanSite.start({ platforms: { r1: "ios", r2: "eos" }, master });
  });
  after(() => lab?.close());

  for (const id of ["r1", "r2"])
    it(`keeps its version through a refresh, brings back real secrets, and is reverted, on ${id}`, async () => {
      lab.configure(id, "snmp-server community XYZZYold ro");
      await backUp(id);
      lab.configure(id, "no snmp-server community XYZZYold", "snmp-server community XYZZYnew ro");
      await backUp(id);
      const plan = await lab.run("plan.create", id, "net.restore", "version=-2");
      assert.deepEqual([plan.status, plan.arg], ["planned", ["version=-2"]]);
      assert.doesNotMatch(JSON.stringify(plan), /XYZZY/);
      lab.configure(id, "ntp server 192.0.2.9");
      await backUp(id);
      assert.equal(statuses(await lab.fails("plan.apply", plan.id, "settle=0")), "stale");
      await lab.run("plan.refresh", plan.id);
      await lab.run("plan.apply", plan.id, "settle=0");
      assert.deepEqual(lab.running(id).match(/XYZZY\w+|192\.0\.2\.9/g), ["XYZZYold"]);
      await lab.run("plan.revert", plan.id);
      assert.deepEqual(
        lab
          .running(id)
          .match(/XYZZY\w+|192\.0\.2\.9/g)
          .sort(),
        ["192.0.2.9", "XYZZYnew"],
      );
    });

  it("is not refreshed into typing a secret that the device hid", async () => {
    lab.configure("r1", "snmp-server community <removed> RO");
    const version = await backUp("r1");
    lab.configure("r1", "ntp server 192.0.2.10");
    const { id } = await lab.run("plan.create", "r1", "net.restore", `version=${version}`);
    lab.configure("r1", "no snmp-server community <removed>");
    assert.match((await lab.fails("plan.refresh", id)).devices.r1.comment, /has a mask where its secret/);
    await lab.fails("plan.apply", id, "settle=0");
    assert.equal(lab.having("<removed>"), "");
  });

  it("needs a rule for net.restore on the device", async () => {
    const ann = await as(lab.site, "ann");
    const create = (tgt) =>
      ann.result({ client: "runner", fun: "plan.create", arg: [tgt, "net.restore"], kwarg: { version: 1 } });
    assert.equal((await create("r1")).status, "planned");
    assert.match(await create("r2"), /may not run net.restore/);
  });
});
