import assert from "node:assert/strict";
import { BUILT_IN_CODE } from "../../../src/builtins.ts";
import { BrineClient } from "../../../src/client/index.ts";
import { EventLog, isRoutineRead, MAX_EVENTS } from "../../../src/console/jobs/event-log.ts";
import { JobOutcomes } from "../../../src/console/jobs/outcomes.ts";
import { startRouter } from "../../../src/lab/router/index.ts";
import { effectByName } from "../../../src/master/frontends/api/functions.ts";
import { apiSettings, apiUrl, PASSWORD } from "../../support/api.ts";
import { blockOf, LOGIN } from "../../support/routers.ts";
import { sharedSite } from "../../support/site.ts";
import { until } from "../../support/wait.ts";

const BUILT_INS = BUILT_IN_CODE.modules
  .filter(({ kind }) => kind === "modules")
  .flatMap(({ name, functions }) =>
    [...functions].map(([fun, { signature }]) => ({ ...signature, name: `${name}.${fun}` })),
  );
const hasTest = ({ parameters }) =>
  parameters.some(({ name, type }) => name === "test" && type === "boolean");

describe("the effects of built-in functions", () => {
  const namesOf = (effect, fits = (_) => true) =>
    BUILT_INS.filter((each) => effectByName(each.name) === effect && fits(each)).map(({ name }) => name);

  it("agree with their declarations", () => {
    assert.deepEqual(
      namesOf("reads", (each) => each.writes || hasTest(each)),
      [],
    );
    assert.deepEqual(
      namesOf("dry_run", (each) => !hasTest(each)),
      [],
    );
    assert.deepEqual(namesOf("writes", hasTest).sort(), [
      "junos.cli",
      "junos.commit",
      "junos.rpc",
      "napalm.junos_rpc",
      "netconf.rpc",
    ]);
  });

  it("count what takes a command, a template, a function or a file to write as writing", () => {
    const open =
      /^(commands?|command_string|xml|template(_source|_name)?|renderer|func|function|method|dest|record|local_path)$/;
    const takesOne = ({ parameters }) =>
      parameters.some(({ name, type }) => open.test(name) && type !== "mapping");
    // Its command only chooses a template for the output that it is given.
    assert.deepEqual(
      namesOf("reads", takesOne).filter((name) => !/merge|update$/.test(name)),
      ["textfsm.index"],
    );
    for (const name of ["net.cli", "nxos.show", "service.stop", "saltutil.sync_all", "net.unheard_of"])
      assert.equal(effectByName(name), "writes", name);
  });
});

describe("functions and jobs in the API", () => {
  let router, admin, noc;
  const site = sharedSite(async () => {
    router = await startRouter({ hostname: "r1", ...LOGIN });
    const rules = { admin: [".*", "@runner"], noc: [{ r1: ["test.*"] }, { d1: ["test.echo"] }] };
    return {
      ids: ["r1", "d1"],
      master: { ...(await apiSettings(rules)), timeout: 0.2, gather_job_timeout: 0.3 },
      files: {
        "pillar/top.sls": "base: {r1: [r1], d1: [common]}\n",
        "pillar/r1.sls": JSON.stringify({ proxy: blockOf(router) }),
        "salt/_modules/own.ts": `
          import { fn } from "brine";
          export const plain = () => 1;
          export const looks = fn({ doc: "", readOnly: true, params: { token: { type: "text", default: "t0ps3cret" } } }, () => 1);
          export const ignores = fn({ doc: "", params: { test: "boolean?" } }, () => 1);
          export const sets = fn({ doc: "", writes: true, params: { test: { type: "boolean", default: true }, rest: "*any", more: "**" } }, (all) => all);`,
        "salt/_modules/some.ts": `export const __proxyenabled__ = ["cli"]; export const here = () => 1;`,
        "salt/_modules/match.ts": "export const glob = () => 1;",
      },
    };
  });
  before(async () => {
    [admin, noc] = [new BrineClient({ url: apiUrl(site) }), new BrineClient({ url: apiUrl(site) })];
    await admin.login({ username: "admin", password: PASSWORD });
    await noc.login({ username: "noc", password: PASSWORD });
  });
  after(() => router.close());
  const ended = (jid) =>
    until("the job to end", async () => {
      const progress = await admin.jobProgress(jid);
      return progress.waiting.length === 0 && progress;
    });
  const run = async (form) =>
    (await ended((await admin.startForm({ ids: ["r1"], ...form })).jid)).returns[0].return;

  it("lists signatures with no job, and takes a user's function only at its word", async () => {
    const typed = router.commands.length;
    const { functions, silent } = await admin.functions("*");
    const named = (name) => functions.find((each) => each.name === name);
    assert.deepEqual(
      ["own.plain", "own.looks", "own.ignores", "own.sets", "match.glob", "net.facts"].map(
        (name) => named(name).effect,
      ),
      ["writes", "reads", "writes", "dry_run", "writes", "reads"],
    );
    assert.deepEqual([named("some.here").minions, named("own.plain").minions], [1, 2]);
    assert.deepEqual(named("own.looks").parameters, [
      { type: "text", name: "token", takes: "one", required: false, secret: true },
    ]);
    assert.deepEqual(
      [silent, (await admin.jobPage({ fun: "sys" })).jobs, router.commands.slice(typed)],
      [[], [], []],
    );
  });

  it("lists for a limited user what they may run on every matched minion", async () => {
    const names = async (tgt) => (await noc.functions(tgt)).functions.map(({ name }) => name);
    assert.deepEqual(await names("*"), ["test.echo"]);
    const onOne = await names("r1");
    assert.ok(onOne.includes("test.ping") && !onOne.includes("test.cross_test"));
    await assert.rejects(noc.startForm({ ids: ["d1"], fun: "test.ping", mode: "read" }), { denied: true });
  });

  it("sends a form's job to nobody if one of its minions is gone", async () => {
    const form = { ids: ["r1", "deleted"], fun: "own.plain", mode: "real" };
    await assert.rejects(admin.startForm(form), /there is no minion deleted/);
    assert.deepEqual((await admin.jobPage({ fun: "own.plain" })).jobs, []);
  });

  it("lets no argument turn a dry run into a real one", async () => {
    const dry = { ids: ["r1"], fun: "own.sets", mode: "dry_run" };
    const errorsOf = async (form) => Object.keys((await admin.startForm({ ...dry, ...form })).errors);
    assert.deepEqual(await errorsOf({ fields: { test: "False" } }), ["test"]);
    assert.deepEqual(await errorsOf({ kwargs: ["test=False"] }), ["more"]);
    const single = { fun: "state.single", fields: { fun: "test.nop", name: "x" }, kwargs: ["unless=true"] };
    assert.deepEqual(await errorsOf(single), ["kwargs"]);
    const template = (call) => ({
      fun: "net.load_template",
      check: true,
      fields: { template_source: `{{ ${call} }}` },
    });
    assert.deepEqual(await errorsOf(template("salt['net.cli']('clear counters')")), ["template_source"]);
    assert.deepEqual(await errorsOf(template("salt.grains.get('os')")), []);
    assert.deepEqual(await run({ ...dry, args: ["test=False", "{__kwarg__: true, test: false}"] }), {
      test: true,
      rest: ["test=False", { __kwarg__: true, test: false }],
      more: {},
    });
    assert.equal((await run({ ...dry, mode: "real" })).test, false);
    await assert.rejects(admin.startForm({ ...dry, fun: "net.cli" }), /has no dry run/);
    await assert.rejects(admin.startForm({ ...dry, mode: "read" }), /not known to only read/);
  });

  it("changes no router by a function that only reads, or by a dry run", async () => {
    const state = async () => [
      await site.call("r1", "net.config"),
      await site.call("r1", "schedule.list"),
      await site.call("r1", "grains.get", "x"),
    ];
    const [before, typed] = [await state(), router.commands.length];
    const { functions } = await admin.functions("r1");
    const plain = functions.filter(
      ({ name, effect, parameters }) =>
        effect !== "writes" &&
        !/^(test|pkg|service|npm|cmd)\./.test(name) &&
        !parameters.some(({ required }) => required),
    );
    assert.ok(plain.length > 50);
    const forms = [
      ...plain.map(({ name, effect }) => ({ fun: name, mode: effect === "reads" ? "read" : effect })),
      { fun: "net.load_config", mode: "dry_run", fields: { text: "hostname x", commit_in: "1h" } },
      { fun: "net.load_config", mode: "dry_run", fields: { text: "hostname x", commit: "False" } },
      { fun: "ntp.set_servers", mode: "dry_run", args: ["192.0.2.9"] },
      { fun: "grains.setval", mode: "dry_run", fields: { key: "x", val: "1" } },
      {
        fun: "schedule.add",
        mode: "dry_run",
        fields: { name: "x" },
        kwargs: ["function=test.ping", "hours=1"],
      },
    ];
    for (const { jid } of await Promise.all(forms.map((form) => admin.startForm({ ids: ["r1"], ...form }))))
      await ended(jid);
    assert.deepEqual(
      router.commands.slice(typed).filter((line) => !/^(show |dir |!$)/.test(line)),
      [],
    );
    assert.deepEqual(await state(), before);
    assert.equal((await site.call("r1", "net.compare_config")).out, "");
  });

  it("lists the job of a check for drift as a dry run", async () => {
    await admin.runnerOutcome("drift.check", { arg: ["r1"] });
    const [job] = (await admin.jobPage({ fun: "state.", limit: 1 })).jobs;
    assert.deepEqual([job.arguments.includes("test="), job.dry_run], [false, true]);
  });

  it("pages jobs newest first, and shows a limited user only their own", async () => {
    const jids = [];
    for (const [client, tgt] of [
      [admin, "*"],
      [noc, "d1"],
      [admin, "r1"],
      [admin, "d1"],
    ])
      jids.unshift(
        (await client.start(tgt, "test.echo", { kwarg: { text: "x".repeat(500), test: true } })).jid,
      );
    await ended(jids[0]);
    const idsOf = ({ jobs }) => jobs.map(({ jid }) => jid);
    const first = await admin.jobPage({ fun: "echo", limit: 3 });
    const second = await admin.jobPage({ fun: "test.e*o", limit: 3, before: first.next });
    assert.deepEqual([idsOf(first), idsOf(second), second.next], [jids.slice(0, 3), jids.slice(3), null]);
    assert.deepEqual(
      [first.jobs[0].arguments.length, first.jobs[0].dry_run, first.jobs[0].outcome],
      [201, false, "failed"],
    );
    assert.deepEqual(idsOf(await admin.jobPage({ minion: "d1", limit: 3 })), [jids[0], jids[2], jids[3]]);
    assert.deepEqual(idsOf(await admin.jobPage({ user: "noc" })), [jids[2]]);
    assert.deepEqual(idsOf(await noc.jobPage()), [jids[2]]);
    await assert.rejects(noc.jobProgress(jids[0]), { status: 404 });
    await assert.rejects(admin.jobPage({ before: "yesterday" }), /20 digits/);
  });

  it("waits for a minion while it is at work, and no longer", async () => {
    const { jid } = await admin.start("d1", "test.sleep", { arg: [600] });
    const began = Date.now();
    await until("the master's patience to end", () => Date.now() - began > 600);
    assert.deepEqual((await admin.jobProgress(jid)).waiting, ["d1"]);
    await site.proxies.d1.stop("SIGKILL");
    assert.deepEqual((await ended(jid)).no_return, ["d1"]);
    const next = await admin.startForm({ ids: ["r1", "d1"], fun: "test.true", mode: "read" });
    assert.deepEqual((await ended(next.jid)).not_sent, ["d1"]);
  });
});

describe("the console's view of jobs and events", () => {
  it("groups state runs that differ only in their times, and puts failures first", () => {
    const outcomes = new JobOutcomes();
    const state = (duration) => ({
      "test_|-a_|-a_|-nop": { result: true, duration, start_time: `${duration}` },
    });
    outcomes.add({ id: "a", return: state(1), retcode: 0, success: true });
    outcomes.add({ id: "b", return: state(2), retcode: 0, success: true });
    outcomes.add({ id: "c", return: state(2), retcode: 2, success: true });
    outcomes.merge({ returns: [], waiting: ["a", "d"], no_return: [], not_sent: [] });
    assert.deepEqual(
      outcomes.groups().map(({ ids }) => ids),
      [["c"], ["a", "b"]],
    );
    assert.deepEqual(outcomes.idsThatAre("waiting"), ["d"]);
  });

  it("keeps only the last events, and never takes a write for a routine read", () => {
    const log = new EventLog();
    for (let at = 0; at < 3 * MAX_EVENTS; at++) log.add({ tag: `t${at}`, data: {} });
    assert.deepEqual([log.newestFirst().length, log.newestFirst()[0].event.tag], [MAX_EVENTS, "t2999"]);
    const isRoutine = (fun) => isRoutineRead({ tag: "salt/run/1/new", data: { fun } });
    assert.deepEqual(["runner.plan.list", "runner.plan.apply"].map(isRoutine), [true, false]);
  });
});
