import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { inspect } from "node:util";
import { apiUrl, PASSWORD } from "../../support/api.ts";
import { freePort } from "../../support/site.ts";

export function clientTests(site) {
  let BrineClient, brine;
  const loggedIn = async (username) => {
    const client = new BrineClient({ url: apiUrl(site) });
    await client.login({ username, password: PASSWORD });
    return client;
  };
  before(async () => {
    ({ BrineClient } = await import("brine/client"));
    brine = await loggedIn("admin");
  });

  it("tells success from failure and from silence, and keeps every digit", async () => {
    const { r1, ghost } = await brine.local(["r1", "ghost"], "test.outputter", {
      kwarg: { data: 2n ** 63n },
    });
    assert.deepEqual([r1.ok, r1.value, ghost.ok, ghost.returned], [true, 2n ** 63n, false, false]);
    const { hidden2, r1: spared } = await brine.batch("*", "test.retcode", { batch: 1, failhard: true });
    assert.deepEqual(
      [hidden2.ok, hidden2.retcode, hidden2.returned, spared.ok, spared.jid],
      [false, 42, true, false, null],
    );
  });

  it("starts a job, hears its return, and looks it up", async () => {
    const events = await brine.events({ tag: "salt/job/*/ret/*" });
    const long = "é".repeat(30_000);
    const { jid, minions, missing } = await brine.start("r1", "test.echo", { arg: [long] });
    assert.deepEqual([minions, missing], [["r1"], []]);
    const heard = [];
    for await (const { tag, data } of events) {
      heard.push([tag, data.return]);
      events.close();
    }
    assert.deepEqual(heard, [[`salt/job/${jid}/ret/r1`, long]]);
    assert.equal((await brine.job(jid)).Result.r1.retcode, 0);
    assert.equal((await brine.jobs())[jid].User, "admin");
  });

  it("starts no more of a batch once its caller has hung up", async () => {
    const [events, stopper] = [await brine.events({ tag: "salt/job/*/new" }), new AbortController()];
    const batch = brine.batch("*", "test.true", { batch: 1, batch_wait: 600, signal: stopper.signal });
    await events[Symbol.asyncIterator]().next();
    events.close();
    stopper.abort();
    await assert.rejects(batch, { name: "AbortError" });
    await site.master.logged(/admin's rollout of test\.true lost its caller\. Not attempted: r1/);
  });

  it("runs runners and the wheel, and lists minions and keys", async () => {
    assert.deepEqual(await brine.runner("manage.up"), ["hidden2", "r1"]);
    assert.deepEqual(await brine.wheel("key.name_match", { arg: ["r*"] }), { minions: ["r1"] });
    assert.equal((await brine.minions("r?")).r1.id, "r1");
    assert.deepEqual((await brine.keys()).minions, ["hidden2", "r1"]);
  });

  it("throws for a refusal, a failed runner, an empty match and a master that is not there", async () => {
    await assert.rejects((await loggedIn("narrow")).keys(), {
      name: "ApiError",
      status: 401,
      message: /Not permitted/,
    });
    await assert.rejects(brine.runner("jobs.lookup_jid", { arg: ["1"] }), /there is no job 1/);
    await assert.rejects(brine.local("nobody", "test.ping"), /No minions matched/);
    await assert.rejects(brine.start("nobody", "test.ping"), /No minions matched/);
    const lost = new BrineClient({ url: `http://127.0.0.1:${await freePort()}`, token: "private" });
    await assert.rejects(lost.jobs(), { status: undefined, message: /No answer from/ });
    assert.doesNotMatch(inspect(lost, { showHidden: true }), /private/);
  });

  it("says whose the login is, what they may run on the master, and how one may log in", async () => {
    assert.deepEqual(await new BrineClient({ url: apiUrl(site) }).loginMethods(), ["brine"]);
    const { user, eauth, runners, wheel } = await (await loggedIn("auditor")).session();
    assert.deepEqual([user, eauth, wheel], ["auditor", "brine", ["key.list_all"]]);
    assert.ok(runners.includes("jobs.list_job") && runners.every((fun) => fun.startsWith("jobs.")));
    await assert.rejects(new BrineClient({ url: apiUrl(site) }).session(), { status: 401, denied: false });
  });

  it("says which of the user's minions a target means, and sends no job for it", async () => {
    const [narrow, mixed, jobs] = [await loggedIn("narrow"), await loggedIn("mixed"), await brine.jobs()];
    const none = { matched: [], undecided: [], unknown: [], forbidden: [] };
    const both = { ...none, matched: ["hidden2", "r1"] };
    assert.deepEqual(await brine.match("I@motto:open*", { tgt_type: "compound" }), both);
    assert.deepEqual(await brine.match(["r1", "r9"]), { ...none, matched: ["r1"], unknown: ["r9"] });
    assert.deepEqual(await mixed.match("*", { fun: "test.ping" }), both);
    assert.deepEqual(await mixed.match("*", { fun: "grains.items" }), { ...both, forbidden: ["hidden2"] });
    await assert.rejects(brine.match("(", { tgt_type: "pcre" }), { status: 400, denied: false });
    await assert.rejects(narrow.match("motto:o*", { tgt_type: "pillar" }), { status: 401, denied: true });
    assert.deepEqual(await brine.jobs(), jobs);
  });

  it("matches another's minion as one that does not exist", async () => {
    const narrow = await loggedIn("narrow");
    const none = { matched: [], undecided: [], unknown: [], forbidden: [] };
    assert.deepEqual(await narrow.match("hidden*"), none);
    assert.deepEqual(await narrow.match("both", { tgt_type: "nodegroup" }), { ...none, matched: ["r1"] });
    assert.deepEqual(await narrow.match(["hidden2", "r9"]), { ...none, unknown: ["hidden2", "r9"] });
  });

  it("gives a runner's data beside a non-zero exit, and throws if there is none", async () => {
    const call = { arg: ["r1", "test.retcode"] };
    const { value, retcode } = await brine.runnerOutcome("salt.execute", call);
    assert.deepEqual([Object.keys(value), retcode], [["r1"], 1]);
    await assert.rejects(brine.runner("salt.execute", call), { status: 200, denied: false });
    assert.match((await brine.runnerOutcome("pillar.diff")).notice, /would change 0 of 2/);
    await assert.rejects(brine.runnerOutcome("jobs.list_job", { arg: ["1"] }), /there is no job 1/);
  });

  it("starts a runner, and hears its result among several tags", async () => {
    const events = await brine.events({ tag: ["salt/key", "salt/run/*/ret"] });
    const { tag } = await brine.startRunner("manage.up");
    const { value } = await events[Symbol.asyncIterator]().next();
    events.close();
    assert.deepEqual([value.tag, value.data.return], [`${tag}/ret`, ["hidden2", "r1"]]);
  });

  it("tells a runner's refusal for lack of a rule from its failure", async () => {
    const user = await loggedIn("operator");
    const refused = {
      "salt.execute": ["r1", "grains.items"],
      "backup.show": ["hidden2"],
      "drift.check": [],
      "net.topology": [],
      "event.send": ["salt/key"],
    };
    for (const [fun, arg] of Object.entries(refused))
      await assert.rejects(user.runnerOutcome(fun, { arg }), { status: 200, denied: true }, fun);
    await assert.rejects(user.runner("plan.create", { arg: ["r1", "state.apply"] }), { denied: true });
    await assert.rejects(user.runner("manage.up"), { status: 401, denied: true });
    await assert.rejects(user.runner("plan.show", { arg: ["may not"] }), { status: 200, denied: false });
  });

  it("keeps a quiet stream alive by heartbeats, and breaks one that misses three", async () => {
    const mute = createServer((_, response) => response.flushHeaders()).listen(0, "127.0.0.1");
    await once(mute, "listening");
    try {
      const quiet = await brine.events({ tag: "after/silence", heartbeat: 1 });
      const heard = quiet[Symbol.asyncIterator]().next();
      const client = new BrineClient({ url: `http://127.0.0.1:${mute.address().port}` });
      const broken = (await client.events({ heartbeat: 1 }))[Symbol.asyncIterator]().next();
      await assert.rejects(broken, { name: "ApiError", status: undefined, message: /nothing for 3 s/ });
      await site.runner("event.send", "after/silence");
      assert.equal((await heard).value.tag, "after/silence");
      quiet.close();
      await assert.rejects(brine.events({ heartbeat: 16 }), { status: 400, message: /heartbeat/ });
    } finally {
      mute.close().closeAllConnections();
    }
  });

  it("ends a stream quietly when aborted, and with an error when the master ends it", async () => {
    const [client, stopper] = [await loggedIn("admin"), new AbortController()];
    const drain = async (events) => {
      for await (const { tag } of events) assert.notEqual(tag, "after/logout");
    };
    const [aborted, cut] = [await client.events({ signal: stopper.signal }), await client.events()];
    stopper.abort();
    await drain(aborted);
    await client.logout();
    await site.runner("event.send", "after/logout");
    await assert.rejects(drain(cut), { status: 401 });
  });
}
