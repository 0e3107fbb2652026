import assert from "node:assert/strict";
import { inspect } from "node:util";
import { apiUrl, PASSWORD } from "../../support/api.ts";
import { freePort } from "../../support/site.ts";

export function clientTests(site) {
  let BrineClient, brine;
  const loggedIn = async (username) => {
    const client = new BrineClient({ url: apiUrl(site) });
    return Object.assign(client, { session: await client.login({ username, password: PASSWORD }) });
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
