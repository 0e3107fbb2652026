import assert from "node:assert/strict";
import { BrineClient } from "../../src/client/index.ts";
import { apiUrl, PASSWORD } from "../support/api.ts";
import { deviceSite, ODD_ID, SECRET } from "../support/device-site.ts";
import { blockOf, LOGIN } from "../support/routers.ts";
import { until } from "../support/wait.ts";

describe("one device over the API", function () {
  this.timeout(90_000);
  const lab = deviceSite();
  const clientOf = async (username) => {
    const client = new BrineClient({ url: apiUrl(lab.site) });
    await client.login({ username, password: PASSWORD });
    return client;
  };

  it("takes a reading with no job and no event, and only of a getter", async () => {
    const admin = await clientOf("admin");
    const [before, heard] = [await admin.jobs(), await lab.site.events("salt/job/*")];
    const { status, value, time } = await admin.reading("r1", "net.interfaces_counters");
    assert.equal(status, "read");
    assert.ok(Object.values(value).some(({ rx_octets }) => rx_octets > 0));
    assert.ok(Math.abs(time - Date.now()) < 10_000);
    for (const fun of [
      "net.config",
      "net.cli",
      "net.load_config",
      "pillar.raw",
      "bgp.config",
      "users.config",
    ])
      await assert.rejects(admin.reading("r1", fun), { status: 400, message: /Send any other as a job/ });
    assert.equal((await admin.reading(ODD_ID, "bgp.summary")).status, "unsupported");
    assert.deepEqual(await admin.jobs(), before);
    assert.deepEqual(heard, []);
  });

  it("keeps one reading waiting behind a long job, however often it is asked for", async () => {
    const admin = await clientOf("admin");
    let release;
    lab.r2.faults.replies = { "show slow": () => new Promise((resolve) => (release = resolve)) };
    const long = admin.local(["r2"], "net.cli", { arg: ["show slow"] });
    await until("the long job", () => release);
    for (let round = 0; round < 2; round++)
      for (const { status } of await Promise.all([1, 2, 3].map(() => admin.reading("r2", "net.facts"))))
        assert.equal(status, "waiting");
    const running = await lab.site.call("r2", "saltutil.running");
    assert.deepEqual(
      running.map(({ fun }) => fun).filter((fun) => fun.startsWith("net.")),
      ["net.cli", "net.facts"],
    );
    release("done");
    await long;
    assert.equal((await admin.reading("r2", "net.facts")).value.hostname, "r2");
  });

  it("gives a limited user what their rules allow, and does not tell whether another device exists", async () => {
    const [admin, helpdesk] = [await clientOf("admin"), await clientOf("helpdesk")];
    for (const id of ["r2", "r9", "r*"])
      for (const ask of ["device", "devicePillar"]
        .map((name) => helpdesk[name](id))
        .concat(helpdesk.reading(id, "net.lldp"))
        .map((each) => each.catch((error) => error))) {
        const { status, message } = await ask;
        assert.deepEqual([status, message], [404, "There is no such device that helpdesk may see."]);
      }
    await assert.rejects(helpdesk.reading("r1", "net.facts"), { denied: true });
    await assert.rejects(helpdesk.devicePillar("r1"), { denied: true });
    const { history, ...rest } = await helpdesk.device("r1");
    assert.equal(history.at(-1).state, "up");
    assert.deepEqual(rest, { id: "r1", may_refresh: false });
    assert.deepEqual((await helpdesk.reading("r1", "net.lldp")).devices, {});
    assert.deepEqual(Object.values((await admin.reading("r1", "net.lldp")).devices), ["r2"]);
  });

  it("masks the pillar, and the secrets in a schedule", async () => {
    const admin = await clientOf("admin");
    await lab.site.call(
      "r1",
      "schedule.add",
      "echo",
      "function=test.echo",
      `job_args=[${SECRET}]`,
      "hours=1",
    );
    const [{ pillar }, { value }] = [
      await admin.devicePillar("r1"),
      await admin.reading("r1", "schedule.explain"),
    ];
    assert.deepEqual(pillar.ntp, ["192.0.2.1"]);
    assert.equal(value.jobs.echo.settings.hours.layer, "runtime");
    assert.ok(Math.abs(Date.parse(value.jobs.echo.next_run_utc) - Date.now() - 3_600_000) < 60_000);
    for (const secret of [SECRET, LOGIN.password])
      assert.ok(!JSON.stringify([pillar, value]).includes(secret));
  });

  it("tells pillars apart that differ only in a secret, and names a move to another endpoint", async () => {
    const preview = async (own) => {
      lab.setPillar(own);
      return (await lab.site.json("brine-run", "pillar.diff", "r1", "details=True")).r1;
    };
    const same = await preview();
    assert.deepEqual(same, { in_effect: same.fresh, fresh: same.fresh, changes: {} });
    const [one, other] = [
      await preview({ snmp: { community: "first-1" } }),
      await preview({ snmp: { community: "second-2" } }),
    ];
    assert.deepEqual(one.changes, other.changes);
    assert.notEqual(one.fresh, other.fresh);
    assert.equal(one.endpoint, undefined);
    const { endpoint } = await preview({ proxy: blockOf(lab.r2) });
    assert.deepEqual([endpoint.old.port, endpoint.new.port], [lab.r1.port, lab.r2.port]);
  });
});
