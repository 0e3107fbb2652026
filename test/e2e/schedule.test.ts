import assert from "node:assert/strict";
import { DUMMY, ownSites, sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const pillar = (text) => ({ "pillar/common.sls": `${DUMMY}${text}\n` });
const listing = (site, id = "r1", ...words) => site.call(id, "schedule.list", "return_yaml=False", ...words);

describe("a pillar schedule over restarts", () => {
  const sites = ownSites();

  it("runs what it lists and lists what pillar says, and keeps only the operator's edits over SIGKILL", async () => {
    const every = (minutes) => pillar(`schedule: {job: {function: test.ping, minutes: ${minutes}}}`);
    const site = await sites.start({ files: every(1) });
    const restart = async () => (await site.proxies.r1.stop("SIGKILL"), site.startProxy("r1"));
    const refresh = (files) => (site.write(files), site.call("r1", "saltutil.refresh_pillar"));
    const shows = async (minutes) => {
      assert.equal((await listing(site)).job.minutes, minutes);
      const wait = new Date((await site.call("r1", "schedule.explain", "job")).next_run) - Date.now();
      assert.equal(Math.ceil(wait / 60_000), minutes);
    };
    await shows(1);
    await site.call("r1", "schedule.add", "kept", "function=test.ping", "hours=1");
    await site.call("r1", "schedule.add", "brief", "function=test.ping", "hours=1", "persist=False");
    await site.call("r1", "schedule.modify", "job", "metadata={by: me}");
    await refresh(every(2));
    await shows(2);
    await restart();
    await shows(2);
    assert.deepEqual((await listing(site)).job.metadata, { by: "me" });
    await refresh(every(5));
    await shows(5);
    await refresh(pillar(""));
    await restart();
    assert.deepEqual(Object.keys(await listing(site)), ["kept"]);
    await refresh(every(1));
    assert.equal((await listing(site)).job.metadata, undefined);
  });
});

describe("the schedule and the mine of packed minions", () => {
  const site = sharedSite({
    ids: ["pack"],
    files: {
      "pillar/top.sls": "base: {pack: [pack], 'r*': [common]}",
      "pillar/pack.sls": "proxy: {proxytype: deltaproxy, ids: [r1, r2, r3]}",
      "salt/_modules/tally.ts": `
        import { __context__, __opts__, fn } from "brine";
        export const note = fn({ doc: "", params: { kwargs: "**" } }, ({ kwargs }) => {
          const seen = JSON.stringify(kwargs);
          kwargs.list.push("spoilt");
          return [__opts__.id, seen];
        });
        export const count = () => (__context__.count = (__context__.count ?? 0) + 1);`,
    },
  });
  const ids = ["r1", "r2", "r3"];
  before(() => Promise.all(ids.map((id) => site.settled(id))));
  const refresh = (text) => (
    site.write(pillar(text)),
    Promise.all(ids.map((id) => site.call(id, "saltutil.refresh_pillar")))
  );

  it("run a job of one name on each, with the same arguments every time, and store the returns", async () => {
    const events = await site.events("salt/job/*/ret/*");
    await refresh(
      "schedule: {poll: {function: tally.note, kwargs: {list: [1]}, seconds: 0.05, metadata: {a: 1}}}",
    );
    const of = (id) =>
      events.filter(({ data }) => data.schedule === "poll" && data.id === id).map(({ data }) => data);
    await until("three runs each", () => ids.every((id) => of(id).length >= 3));
    await refresh("");
    for (const id of ids) {
      for (const data of of(id))
        assert.deepEqual([data.return, data.metadata], [[id, '{"list":[1]}'], { a: 1 }]);
      assert.deepEqual((await site.runner("jobs.lookup_jid", of(id)[0].jid)).return, {
        [id]: of(id)[0].return,
      });
    }
  });

  it("name a malformed job to the caller, and put the rest into effect", async () => {
    site.write(
      pillar(
        "site: b\nschedule: {good: {function: test.ping, days: 1}, bad: {function: test.pnig, days: 1}}",
      ),
    );
    assert.match(
      await site.fails("r1", "saltutil.refresh_pillar"),
      /job 'bad' does not run.*Did you mean 'test.ping'/,
    );
    assert.deepEqual(
      [Object.keys(await listing(site)), await site.call("r1", "pillar.get", "site")],
      [["good"], "b"],
    );
  });

  it("let an operator edit a pillar job but not delete it, and never show built-in jobs in pillar", async () => {
    await refresh("grains_refresh_every: 30\nschedule: {job: {function: test.echo, args: [hi], days: 1}}");
    assert.match((await site.fails("r1", "schedule.delete", "job")).comment, /defined in pillar/);
    await site.call("r1", "schedule.disable_job", "job");
    assert.match((await site.fails("r1", "schedule.run_job", "job")).comment, /disabled/);
    assert.equal((await listing(site, "r2")).job.enabled, true);
    await site.call("r1", "schedule.run_job", "job", "force=True");
    await until(
      "its result",
      async () => (await site.call("r1", "schedule.explain", "job")).last_run.return === "hi",
    );
    await site.call("r1", "schedule.enable_job", "job");
    assert.equal((await site.call("r1", "schedule.explain", "job")).saved, undefined);
    assert.match(
      (await site.fails("r1", "schedule.modify", "job", "cron=nonsense")).comment,
      /was not changed/,
    );
    const all = await listing(site, "r1", "show_all=True");
    assert.deepEqual(Object.keys(all).sort(), ["__mine_interval", "__update_grains", "job"]);
    assert.deepEqual(Object.keys(await site.call("r1", "pillar.get", "schedule")), ["job"]);
    assert.deepEqual(await listing(site, "r1", "where=opts"), {});
  });

  it("manage a job by states, with a dry run and a second run that change nothing", async () => {
    const state = async (fun, ...words) => {
      const { result, changes } = Object.values(
        await site.call("r2", "state.single", `schedule.${fun}`, "nightly", ...words),
      )[0];
      return [result, Object.keys(changes).length];
    };
    const job = ["function=test.echo", "job_args=[a]", "cron=0 3 * * *"];
    assert.deepEqual(await state("present", ...job, "test=True"), [null, 1]);
    assert.deepEqual(
      [await state("present", ...job), await state("present", ...job)],
      [
        [true, 1],
        [true, 0],
      ],
    );
    assert.deepEqual(
      [await state("disabled"), await state("disabled"), await state("enabled")],
      [
        [true, 1],
        [true, 0],
        [true, 1],
      ],
    );
    assert.deepEqual(
      [await state("absent"), await state("absent")],
      [
        [true, 1],
        [true, 0],
      ],
    );
  });

  const mined = (reader, name, ...words) => site.call(reader, "mine.get", "*", name, ...words);

  it("fill the mine unasked, then at the interval in pillar, and keep it over the master's restart", async () => {
    await refresh("mine_functions: {who: {mine_function: grains.get, key: id}}");
    await until("the mine", async () => Object.keys(await mined("r1", "who")).length === 3);
    await refresh(
      "mine_interval: 0.001\nmine_functions: {tally.count: [], who: [{mine_function: grains.get}, id]}",
    );
    await until("later polls", async () => (await mined("r1", "tally.count")).r3 > 2);
    await refresh("mine_functions: {who: [{mine_function: grains.get}, id]}");
    assert.deepEqual(await mined("r1", "tally.count"), {});
    await site.master.stop();
    await site.startMaster();
    assert.deepEqual((await site.runner("mine.get", "r[12]", "who")).return, { r1: "r1", r2: "r2" });
    await Promise.all(ids.map((id) => site.settled(id)));
    assert.deepEqual(await mined("r1", "who", "exclude_minion=True"), { r2: "r2", r3: "r3" });
  });

  it("serve the mine to pillar templates, only as allow_tgt says, and match pillar exactly", async () => {
    await site.call("r1", "mine.send", "key", "mine_function=test.echo", "secret", "allow_tgt=r2");
    await refresh("role: spine\nseen: {{ salt['mine.get']('r1', 'key') | tojson }}");
    assert.deepEqual(await Promise.all(["r2", "r3"].map((id) => site.call(id, "pillar.get", "seen"))), [
      { r1: "secret" },
      {},
    ]);
    assert.deepEqual([await mined("r2", "key"), await mined("r3", "key")], [{ r1: "secret" }, {}]);
    assert.deepEqual(await site.call("r2", "mine.get", "role:spine", "key", "pillar"), { r1: "secret" });
    assert.deepEqual(await site.call("r2", "mine.get", "I@role:s*", "key", "compound"), {});
    assert.match(
      await site.fails("r1", "mine.send", "key", "mine_function=test.exception"),
      /keep what they had/,
    );
    assert.deepEqual(await mined("r2", "key"), { r1: "secret" });
    await site.call("r1", "mine.flush");
    assert.deepEqual(await mined("r2", "key"), {});
  });
});
