import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BrineClient } from "../../src/client/index.ts";
import { cheapHash, PASSWORD } from "../support/api.ts";
import { startLab } from "../support/lab.ts";
import { freePort } from "../support/ports.ts";

async function as({ url, passwords }, username, password = passwords[username]) {
  const client = new BrineClient({ url });
  await client.login({ username, password });
  return client;
}
const valuesOf = (outcomes) => Object.values(outcomes).map(({ value }) => value);

describe("the lab's history", function () {
  this.timeout(120_000);
  let lab, admin, operator;
  before(async () => {
    lab = await startLab();
    [admin, operator] = [await as(lab, "admin"), await as(lab, "operator")];
  });
  after(() => lab?.run.stop());

  it("has plans, authors, drift, a wrong cable and a mine, on one login to each router", async () => {
    const plans = Object.values(await admin.runner("plan.list"));
    assert.deepEqual(plans.map(({ status }) => status).sort(), ["applied", "failed", "planned"]);
    const authors = (await admin.runner("backup.changes")).map(({ source, user }) => `${source} ${user}`);
    for (const author of ["plan admin", "job admin", "syslog oncall"])
      assert.ok(authors.includes(author), author);
    const { counts } = await admin.runner("drift.list");
    assert.deepEqual([counts.clean, counts.drifted], [2, 1]);
    const { links } = (await admin.runnerOutcome("net.topology", { kwarg: { mine: true } })).value;
    assert.deepEqual(links.map(({ status }) => status).sort(), ["miscabled", "ok", "ok", "ok", "ok"]);
    assert.equal((await admin.runner("net.findmac", { kwarg: { mac: "0200.5e00.5364" } }))[0].device, "r3");
    assert.deepEqual(valuesOf(await admin.local("r3", "pillar.get", { arg: ["site"] })), ["ams"]);
    const logins = valuesOf(await admin.local("*", "netmiko.send_command", { arg: ["show login"] }));
    assert.equal(logins.join().match(/Successful logins: 1\n/g).length, 3);
  });

  it("shows the operator only their own devices, and lets them change none", async () => {
    assert.deepEqual(Object.keys(await operator.local("*", "net.facts")).sort(), ["r1", "r2"]);
    for (const fun of ["backup.list", "backup.changes", "drift.list", "plan.audit"])
      assert.doesNotMatch(JSON.stringify(await operator.runner(fun)), /"r3"/, fun);
    const { r1 } = await operator.local("r1", "net.load_config", { kwarg: { text: "ntp server 192.0.2.1" } });
    assert.match(JSON.stringify(r1), /operator may not change r1 directly/);
  });

  it("has a plan that is applied only once the operator has approved it", async () => {
    const [id] = Object.keys(await operator.runner("plan.list", { kwarg: { status: "planned" } }));
    const kwarg = { id, settle: 0 };
    await assert.rejects(admin.runner("plan.apply", { kwarg }), /needs 1 approval/);
    await operator.runner("plan.approve", { arg: [id] });
    await assert.rejects(operator.runner("plan.apply", { kwarg }), { denied: true });
    assert.equal((await admin.runner("plan.apply", { kwarg })).status, "applied");
  });
});

describe("the lab's API", function () {
  this.timeout(120_000);
  let dir, lab;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "brine-overlay-"))));
  afterEach(async () => {
    await lab?.run.stop();
    rmSync(dir, { recursive: true, force: true });
  });

  function overlaid(settings) {
    mkdirSync(join(dir, "master.d"));
    writeFileSync(join(dir, "master.d", "api.conf"), JSON.stringify(settings));
    return startLab(["--devices", "1", "--with", dir]);
  }

  it("listens where an overlay says, and then has no history", async () => {
    const port = await freePort();
    lab = await overlaid({ rest_cherrypy: { port } });
    assert.equal(lab.url, `http://127.0.0.1:${port}`);
    assert.deepEqual(await (await as(lab, "operator")).runner("plan.list"), {});
  });

  it("has only an overlay's users, if it has any", async () => {
    lab = await overlaid({
      api_users: { admin: await cheapHash() },
      external_auth: { pam: { admin: [".*"] } },
    });
    assert.deepEqual(lab.passwords, {});
    assert.deepEqual(valuesOf(await (await as(lab, "admin", PASSWORD)).local("r1", "test.ping")), [true]);
  });

  it("leaves a router with a fault out of the history", async () => {
    lab = await startLab(["--fault", "r1=operator-lock", "--fault", "r3=refuse-commit"]);
    assert.deepEqual(Object.keys(await (await as(lab, "admin")).runner("backup.list")), ["r2"]);
  });

  it("is off in a bare lab", async () => {
    lab = await startLab(["--devices", "1", "--bare"]);
    assert.match(lab.run.stdout, /^The lab is up/);
  });
});
