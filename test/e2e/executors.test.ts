import assert from "node:assert/strict";
import { sharedSite } from "../support/site.ts";

const STORE = `
  import { currentTransaction } from "brine";
  export const init = () => ({ kept: [], ends: [] });
  export function begin_transaction(device) {
    const draft = [...device.kept];
    return {
      offline: false,
      draft,
      async commit({ activate }) {
        if (draft.includes("poison")) throw new Error("the device refused");
        device.kept = draft;
        device.ends.push(activate ? "activate" : "commit");
        return { comment: "Committed.", changes: { count: draft.length } };
      },
      async discard() { device.ends.push("discard"); },
    };
  }
  export const add = (device, item) => (currentTransaction()?.draft ?? device.kept).push(item);
  export const take = (device) => ({ kept: device.kept.splice(0), ends: device.ends.splice(0) });`;

describe("executors", () => {
  const site = sharedSite({
    ids: ["r1", "plain"],
    files: {
      "pillar/top.sls": "base: {r1: [store], plain: [common]}",
      "pillar/store.sls": "proxy: {proxytype: store}",
      "salt/_proxy/store.ts": STORE,
      "salt/_modules/store.ts": `
        import { __proxy__, fn } from "brine";
        export const add = fn({ doc: "", writes: true, params: { item: "text" } }, async ({ item }) => {
          await __proxy__["store.add"](item);
          if (item === "bad") throw new Error("bad item");
          return item;
        });
        export const undeclared = () => add("hidden");
        export const take = () => __proxy__["store.take"]();`,
      "salt/_executors/label.ts": `
        export async function execute(job, next) {
          await next();
          return [job.options.label ?? "none", job.fun, job.arg, await next()];
        }`,
      "salt/_executors/silent.ts": "export function execute() {}",
      "salt/two.sls":
        "a: {module.run: [{store.add: [a]}]}\nb: {module.run: [{store.add: ['{{ pillar.b }}']}]}",
    },
  });
  const through = (chain, ...words) => site.brine(`--module-executors=${chain}`, "--out=json", ...words);
  const transacted = (...words) => through("[transactional_update]", ...words);
  const take = () => site.call("r1", "store.take");

  it("run a user's executor with its options, and the function once", async () => {
    const { stdout } = await through("[silent, label]", "--executor-opts={label: x}", "r1", "store.add", "a");
    assert.deepEqual(JSON.parse(stdout).r1, ["x", "store.add", ["a"], "a"]);
    assert.deepEqual((await take()).kept, ["a"]);
  });

  it("come from pillar unless the job names others, and follow a refresh", async () => {
    site.write({ "pillar/store.sls": "proxy: {proxytype: store}\nmodule_executors: [lable]" });
    await site.call("r1", "saltutil.refresh_pillar");
    assert.match(await site.fails("r1", "test.echo", "a"), /Did you mean 'label'.*\[direct_call\]/);
    assert.deepEqual((await site.runner("manage.up", "r1")).return, ["r1"]);
    site.write({ "pillar/store.sls": "proxy: {proxytype: store}" });
    assert.equal((await through("direct_call", "r1", "saltutil.refresh_pillar")).code, 0);
    assert.equal(await site.call("r1", "test.echo", "a"), "a");
  });

  it("refuse a chain in which one could never run", async () => {
    const { code, stdout } = await through("[direct_call, transactional_update]", "r1", "store.add", "a");
    assert.equal(code, 1);
    assert.match(stdout, /would never run/);
    assert.deepEqual((await take()).kept, []);
  });

  it("splay a job, through brine-call too, and refuse a time that is no time", async () => {
    const call = (time) =>
      site.run(
        "brine-call",
        "--proxyid=r1",
        "--module-executors=[splay]",
        `--executor-opts={splaytime: ${time}}`,
        "test.ping",
      );
    assert.equal((await call(0.01)).stdout, "local:\n    True\n");
    assert.match((await call("soon")).stderr, /splaytime must be/);
    assert.match((await call("1, splay_time: 1")).stderr, /Did you mean 'splaytime'/);
  });

  it("commit a writing function, say so, and run a reading one directly", async () => {
    const { stdout, stderr } = await transacted("r1", "store.add", "a", "activate_transaction=True");
    assert.deepEqual([JSON.parse(stdout), stderr], [{ r1: "a" }, "r1: Committed.\n"]);
    assert.deepEqual(JSON.parse((await transacted("r1", "store.take")).stdout).r1, {
      kept: ["a"],
      ends: ["activate"],
    });
  });

  it("fail a job whose function or commit fails, and keep nothing", async () => {
    assert.equal((await transacted("r1", "store.add", "bad")).code, 1);
    assert.match(
      (await transacted("r1", "store.add", "poison")).stdout,
      /could not be committed: the device refused/,
    );
    assert.deepEqual(await take(), { kept: [], ends: ["discard"] });
  });

  it("let no write past the transaction", async () => {
    assert.match((await transacted("r1", "store.undeclared")).stdout, /no transaction open/);
    await transacted(
      "--executor-opts={add_delegated_functions: [store.undeclared]}",
      "r1",
      "store.undeclared",
    );
    assert.deepEqual(await take(), { kept: ["hidden"], ends: ["commit"] });
  });

  it("make a state run one transaction, which a failure or a dry run discards", async () => {
    const good = await transacted("r1", "state.apply", "two", "pillar={b: b}");
    assert.equal(Object.values(JSON.parse(good.stdout).r1).at(-1).comment, "Committed.");
    assert.deepEqual(await take(), { kept: ["a", "b"], ends: ["commit"] });
    const bad = await transacted("r1", "state.apply", "two", "pillar={b: bad}");
    assert.equal(bad.code, 1);
    assert.match(Object.values(JSON.parse(bad.stdout).r1)[0].comment, /did not go through/);
    await transacted("r1", "state.apply", "two", "pillar={b: b}", "test=True");
    assert.deepEqual(await take(), { kept: [], ends: ["discard", "discard"] });
  });

  it("refuse a state run where no transaction is offered, before any change", async () => {
    const { code, stdout } = await transacted("plain", "state.single", "service.running", "samba");
    assert.equal(code, 1);
    assert.match(stdout, /not supported here: the proxytype 'dummy' offers none/);
    assert.equal(await site.call("plain", "service.status", "samba"), false);
    assert.equal((await transacted("plain", "test.ping")).code, 0);
  });
});
