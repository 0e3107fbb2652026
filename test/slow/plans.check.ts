import assert from "node:assert/strict";
import { statesOf } from "../support/changes.ts";
import { PEER, peer, planSite, statuses } from "../support/plans.ts";
import { until } from "../support/wait.ts";

const NOW = "settle=0";

describe("a plan", () => {
  const lab = planSite({ master: { plan_approvals: { "r* and not r[123]": 5 } } });
  const sls = (text) =>
    lab.site.write({ "salt/change.sls": typeof text === "string" ? text : JSON.stringify(text) });

  it("applies what was reviewed, whatever the template says by then, and saves it", async () => {
    sls(statesOf("ntp server 192.0.2.1", "logging host 192.0.2.2", ["ntp server 192.0.2.3", { test: true }]));
    const created = await lab.run(
      "plan.create",
      "r*",
      "state.apply",
      "change",
      "message=New: servers",
      "ticket=T-1",
    );
    assert.deepEqual(
      [created.status, statuses(created), created.message],
      ["planned", "planned planned planned", "New: servers"],
    );
    const { r1, r3 } = created.devices;
    assert.deepEqual(r1.commands, ["ntp server 192.0.2.1", "logging host 192.0.2.2"]);
    assert.deepEqual(r1.undo.toSorted(), ["no logging host 192.0.2.2", "no ntp server 192.0.2.1"]);
    assert.deepEqual([r1.timer, r3.timer, lab.having("192.0.2.1")], [false, true, ""]);
    sls(statesOf("ntp server 192.0.2.99"));
    const applied = await lab.run("plan.apply", created.id, NOW);
    assert.deepEqual([applied.status, statuses(applied)], ["applied", "applied applied applied"]);
    assert.deepEqual(
      [lab.having("ntp server 192.0.2.1", "startup"), lab.having("192.0.2.99"), lab.having("192.0.2.3")],
      ["r1 r2 r3", "", ""],
    );
    assert.match(
      await lab.fails("plan.apply", created.id),
      /^ERROR: the plan \S+ is finished: it has been applied$/,
    );
    const trail = await lab.run("plan.audit", created.id);
    assert.deepEqual(
      trail.filter(({ id }) => (id ?? "r1") === "r1").map(({ action }) => action),
      ["created", "started", "applying", "applied", "finished"],
    );
  });

  it("types nothing anywhere while one device is stale, and goes on after a refresh", async () => {
    const id = await lab.plan("r*", "ntp server 192.0.2.4");
    lab.configure("r2", "ntp server 192.0.2.5");
    const stale = await lab.fails("plan.apply", id, NOW);
    assert.deepEqual(
      [stale.status, statuses(stale), stale.devices.r2.changed],
      ["stale", "planned stale planned", "+ntp server 192.0.2.5"],
    );
    assert.equal(lab.having("192.0.2.4"), "");
    assert.equal((await lab.run("plan.refresh", id)).digest, stale.digest);
    await lab.run("plan.apply", id, NOW);
    assert.equal(lab.having("192.0.2.4"), "r1 r2 r3");
  });

  it("checks each device again at its turn", async () => {
    const id = await lab.plan("r[12]", "ntp server 192.0.2.6");
    lab.routers.r1.faults.onConfigLine = () => lab.configure("r2", "ntp server 192.0.2.7");
    assert.equal(statuses(await lab.fails("plan.apply", id, NOW, "batch=1")), "applied stale");
    await lab.run("plan.refresh", id);
    assert.equal(statuses(await lab.run("plan.apply", id)), "applied applied");
  });

  it("works a management state out again at a refresh", async () => {
    sls({ ntp: { "netntp.managed": [{ peers: [] }] } });
    const { id, status } = await lab.run("plan.create", "r1", "state.sls", "change");
    lab.configure("r1", "ntp peer 192.0.2.8");
    assert.deepEqual([status, statuses(await lab.fails("plan.apply", id))], ["unchanged", "stale"]);
    assert.equal((await lab.run("plan.refresh", id)).devices.r1.diff, "-ntp peer 192.0.2.8");
  });

  for (const [device, tgt, expected] of [
    ["r1", "r[12]", "reverted not_attempted"],
    ["r3", "r3", "reverted"],
  ])
    it(`takes back a change that loses a session on ${device}, saves none of it, and stops`, async () => {
      const [before, id] = [lab.running(device), await lab.plan(tgt, peer("remote-as 64501"))];
      const { status, devices } = await lab.fails(
        "plan.apply",
        id,
        "settle=0.2",
        "batch=1",
        "max_failures=9",
      );
      assert.deepEqual(
        [status, statuses({ devices }), devices[device].lost],
        ["failed", expected, [`bgp:${PEER}`]],
      );
      assert.deepEqual([lab.running(device), lab.having("64501", "startup")], [before, ""]);
      assert.match(await lab.fails("plan.apply", id), /is finished: it failed/);
    });

  it("keeps a loss that may_lose allows, and reverts it later beside others' lines", async () => {
    const id = await lab.plan("r[13]", peer("shutdown"), `may_lose=bgp:${PEER}`);
    await lab.run("plan.apply", id, NOW);
    for (const device of ["r1", "r3"]) lab.configure(device, "ntp server 192.0.2.9");
    const reverted = await lab.run("plan.revert", id);
    assert.deepEqual([reverted.status, statuses(reverted)], ["reverted", "reverted reverted"]);
    assert.deepEqual([lab.having(`${PEER} shutdown`, "startup"), lab.having("192.0.2.9")], ["", "r1 r3"]);
  });

  for (const [what, planned, later] of [
    ["given its setting another value", "snmp-server location a", ["snmp-server location b"]],
    [
      "added to its section",
      "interface Loopback7\n description a",
      ["interface Loopback7", "ip address 10.7.7.7 255.255.255.255"],
    ],
    [
      "referred to what it defined",
      "ip prefix-list OURS seq 5 permit 10.0.0.0/8",
      ["route-map THEIRS permit 10", "match ip address prefix-list OURS"],
    ],
  ])
    it(`is not reverted where someone has since ${what}`, async () => {
      const id = await lab.plan("r1", planned);
      await lab.run("plan.apply", id, NOW);
      lab.configure("r1", ...later);
      const before = lab.running("r1");
      const { status, devices } = await lab.fails("plan.revert", id);
      assert.deepEqual([status, devices.r1.status, lab.running("r1")], ["applied", "applied", before]);
      assert.ok(devices.r1.comment.includes(later.at(-1)), devices.r1.comment);
    });

  it("takes back all or nothing, last first", async () => {
    const id = await lab.plan("r*", "ntp server 192.0.2.10");
    const order = [];
    for (const device of ["r1", "r2"])
      lab.routers[device].faults.onConfigLine = (line) => void order.push(`${device} ${line.split(" ")[0]}`);
    lab.routers.r3.faults.refuse = /192\.0\.2\.10/;
    const failed = await lab.fails("plan.apply", id, NOW, "batch=1", "all_or_nothing=True");
    assert.deepEqual([failed.status, statuses(failed)], ["failed", "reverted reverted failed"]);
    assert.deepEqual(
      [order, lab.having("192.0.2.10", "startup")],
      [["r1 ntp", "r2 ntp", "r2 no", "r1 no"], ""],
    );
  });

  it("holds its devices against other plans and pushes only while it is applied", async () => {
    const [first, second] = [
      await lab.plan("r1", "ntp server 192.0.2.11"),
      await lab.plan("r[12]", "ntp server 192.0.2.12"),
    ];
    const applying = lab.run("plan.apply", first, "settle=2");
    await until("the push", () => lab.having("192.0.2.11"));
    assert.match(
      await lab.fails("plan.apply", second),
      /is being applied by author, and holds r1; try again/,
    );
    assert.match(
      (await lab.site.fails("r1", "net.load_config", "text=ntp server 192.0.2.13")).comment,
      /the plan \S+ is at work here/,
    );
    assert.equal(lab.having("192.0.2.11", "startup"), "");
    await applying;
  });

  it("fails by name for a state that would change something else", async () => {
    sls({ ...JSON.parse(statesOf("ntp server 192.0.2.14")), tell: { "event.send": [{ name: "x/y" }] } });
    const { id, devices } = await lab.fails("plan.create", "r1", "state.apply", "change");
    assert.match(devices.r1.comment, /would change something else: tell \(event\.send\)/);
    assert.match(await lab.fails("plan.apply", id), /could not be made for all its devices/);
  });

  it("runs its checks as they were when it was made", async () => {
    lab.site.write({ "salt/named.yaml": "- get_facts: {hostname: r1}" });
    const id = await lab.plan("r[12]", "ntp server 192.0.2.15", "checks=salt://named.yaml,test.true");
    lab.site.write({ "salt/named.yaml": "- get_facts: {}" });
    const { devices } = await lab.fails("plan.apply", id, NOW);
    assert.deepEqual(
      [statuses({ devices }), devices.r2.lost],
      ["applied reverted", ["check:salt://named.yaml"]],
    );
  });

  it("gives a device no turn that the master has not ordered", async () => {
    const id = await lab.plan("r1", "ntp server 192.0.2.16");
    assert.match(
      await lab.site.fails("r1", "plan_step.commit", id, "token=guess"),
      /has not ordered this turn/,
    );
  });

  it("is shown with its removals first, its like devices together, and no secret", async () => {
    const id = await lab.plan(
      "r*",
      `no ntp server 192.0.2.1\nsnmp-server community hunter22 RO`,
      "message=<b>@all</b>",
    );
    const { stdout } = await lab.site.run("brine-run", "plan.show", id);
    assert.match(
      stdout,
      /Removed from r1, r2, r3 \(3 devices\):\n {4}-ntp server 192\.0\.2\.1\n[^]*Diff:[^]*No timer on r1, r2/,
    );
    const markdown = (await lab.site.run("brine-run", "plan.show", id, "markdown=True")).stdout;
    assert.match(markdown, /^## Plan [^]*- Message: \\<b\\>\\@all[^]*```diff\n-ntp server 192\.0\.2\.1\n```/);
    assert.doesNotMatch(
      stdout + markdown + JSON.stringify([await lab.run("plan.show", id), await lab.run("plan.audit")]),
      /hunter22/,
    );
  });

  it("is asked for by an id that must exist", async () => {
    for (const fun of ["show", "approve", "apply", "refresh", "revert", "reject", "audit"])
      assert.match(
        await lab.fails(`plan.${fun}`, "../x"),
        /^ERROR: there is no plan '\.\.\/x'; plan\.list shows/,
      );
  });
});

describe("a plan that needs approval", () => {
  const lab = planSite({ platforms: { r1: "ios" }, master: { plan_approvals: { "G@os:ios": 2 } } });

  it("gets it from others than its author, and keeps it only while the change is the same", async () => {
    const id = await lab.plan("r1", "snmp-server location new");
    assert.match((await lab.as("sudo_Author", "plan.approve", id)).return, /is the author/);
    for (const user of ["one", "one"]) await lab.as(user, "plan.approve", id);
    assert.match(await lab.fails("plan.apply", id), /needs 2 approvals and has 1/);
    const { digest } = (await lab.as("two", "plan.approve", id)).return;
    lab.configure("r1", "ntp server 192.0.2.1");
    assert.equal((await lab.run("plan.refresh", id)).approvals.length, 2);
    lab.configure("r1", "snmp-server location theirs");
    assert.deepEqual((await lab.run("plan.refresh", id)).approvals, []);
    assert.match((await lab.as("one", "plan.approve", id, `digest=${digest}`)).return, /review it again/);
    for (const user of ["one", "two"]) await lab.as(user, "plan.approve", id);
    await lab.run("plan.apply", id, NOW);
  });

  it("needs as many as its author asks for, and never fewer than the master does", async () => {
    const needs = async (least) => {
      const change = ["r1", "net.load_config", "text=snmp-server contact noc", `min_approvals=${least}`];
      return lab.fails("plan.apply", (await lab.run("plan.create", ...change)).id);
    };
    assert.match(await needs(3), /needs 3 approvals and has 0/);
    assert.match(await needs(1), /needs 2 approvals and has 0/);
  });

  it("cannot be applied once it is rejected", async () => {
    const id = await lab.plan("r1", "snmp-server location other");
    await lab.as("one", "plan.reject", id, "message=no");
    assert.match(await lab.fails("plan.apply", id), /was rejected by one/);
    assert.deepEqual(Object.keys(await lab.run("plan.list", "status=rejected")), [id]);
  });
});
