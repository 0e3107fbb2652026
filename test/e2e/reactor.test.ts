import assert from "node:assert/strict";
import { sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

describe("events and reactions", () => {
  const site = sharedSite({
    files: {
      "salt/port.sls": `
        shut:
          local.test.arg:
            - tgt: {{ data['id'] }}
            - args:
              - text: "interface {{ data['data']['port'] }}"
              - from_master: {{ salt['test.echo'](tag) }}
      `,
      "salt/broken.sls": "a: 1\nb: {{ nothing }}\n",
      "salt/by-minion.sls": "again:\n  local.event.send: [tgt: r1, arg: [loop/minion]]\n",
      "salt/by-runner.sls": "again:\n  runner.event.send: [args: [tag: loop/runner]]\n",
      "salt/by-return.sls":
        "{% if data.fun == 'test.echo' %}again:\n  local.test.echo: [tgt: r1, arg: [x]]{% endif %}",
      "salt/forge.sls": "a:\n  runner.event.send: [arg: [{{ data.data.t }}]]\n",
      "salt/notify.sls": `
        change: test.succeed_with_changes
        noc/sent: {event.send: [data: {a: 1}]}
        noc/watched: {event.wait: [data: {b: 2}, watch: [test: change]]}
      `,
      "srv/a.sls": "a:\n  runner.event.send: [tag: noc/absolute]\n",
    },
  });
  let events;
  const tagged = (tag) => events.filter((event) => event.tag === tag);
  const heard = (tag) => until(tag, () => tagged(tag).at(-1)?.data);
  const react = (reactor) => site.write({ "etc/master.d/reactor.conf": JSON.stringify({ reactor }) });
  const returned = (fun) =>
    until(fun, () => events.find(({ data }) => data.fun === fun && "retcode" in data)?.data);
  before(async () => (events = await site.events()));

  it("sends an event in Salt's shape, under the proved id", async () => {
    assert.equal(await site.call("r1", "event.send", "noc/a", "{id: r2}", "n=1", "with_grains=[id]"), true);
    const { _stamp, ...event } = await heard("noc/a");
    const data = { grains: { id: "r1" }, n: 1, id: "r2" };
    assert.deepEqual(event, { id: "r1", tag: "noc/a", data, cmd: "_minion_event", pretag: null });
    await site.call("r1", "event.fire", "{id: r2, port: 3}", "salt/beacon/r1/x/");
    const beacon = await heard("salt/beacon/r1/x/");
    assert.deepEqual(beacon, { id: "r1", port: 3, _stamp: beacon._stamp });
  });

  it("refuses another's tag, too much data and a with_pillar that is not a list", async () => {
    assert.match(await site.fails("r1", "event.send", "salt/minion/r2/start"), /reserved/);
    assert.match(await site.fails("r1", "event.send", "big", `x=${"x".repeat(2 ** 20)}`), /limit of 1 MiB/);
    assert.match(await site.fails("r1", "event.send", "t", "with_pillar=ntp"), /list of keys/);
  });

  it("sends events from states, and none in a dry run", async () => {
    await site.call("r1", "state.apply", "notify", "test=True");
    await site.call("r1", "state.apply", "notify");
    assert.deepEqual((await heard("noc/watched")).data, { b: 2 });
    assert.deepEqual(
      tagged("noc/sent").map(({ data }) => data.data),
      [{ a: 1 }],
    );
  });

  it("reacts as Reactor with the event's exact text, beside a broken file, and rereads its files", async () => {
    react([{ "noc/port/*": ["salt://broken.sls", "salt://port.sls", site.path("srv/*.sls")] }]);
    const port = 'Gi0/1"\n    - tgt: "*" # {{ 7*7 }}';
    await site.call("r1", "event.send", "noc/port/down", JSON.stringify({ port }));
    const { jid, return: result } = await returned("test.arg");
    assert.deepEqual(result.kwargs, { text: `interface ${port}`, from_master: "noc/port/down" });
    assert.equal((await site.runner("jobs.list_job", jid)).return.User, "Reactor");
    await site.master.logged(/noc\/port\/down failed: salt:\/\/broken.sls, line 2: 'nothing' is undefined/);
    await heard("noc/absolute");
    const run = await until("the run", () =>
      events.find(({ tag, data }) => /^salt\/run\/\d{20}\/ret$/.test(tag) && data.user === "Reactor"),
    );
    assert.deepEqual([run.data.fun, run.data.success], ["runner.event.send", true]);
    site.write({ "salt/broken.sls": "a:\n  local.test.version: [tgt: r1]\n" });
    await site.call("r1", "event.send", "noc/port/up", "port=1");
    await returned("test.version");
  });

  it("lets no minion forge a reserved tag through a reaction", async () => {
    react([{ forge: "salt://forge.sls" }]);
    await site.call("r1", "event.send", "forge", "t=salt/minion/r2/start");
    await site.master.logged(/a reaction must use one outside salt/);
  });

  it("caps loops through a minion, a runner and job returns", async () => {
    react([
      { "loop/minion": "salt://by-minion.sls" },
      { "loop/runner": "salt://by-runner.sls" },
      { "salt/job/*/ret/*": "salt://by-return.sls" },
    ]);
    await site.call("r1", "event.send", "loop/minion");
    await site.runner("event.send", "loop/runner");
    await site.call("r1", "test.echo", "x");
    await until("three caps", () => tagged("salt/reactor/capped").length === 3);
    const echoes = events.filter(({ data }) => data.fun === "test.echo" && "retcode" in data);
    assert.deepEqual(
      [tagged("loop/minion").length, tagged("loop/runner").length, echoes.length],
      [12, 12, 12],
    );
  });

  it("says False while no master has the event", async () => {
    await site.master.stop();
    for (const flags of [[], ["--local"]]) {
      const { code, stdout } = await site.run(
        "brine-call",
        ...flags,
        "--proxyid",
        "r1",
        "event.send",
        "late",
      );
      assert.match(stdout, /False/);
      assert.equal(code, 1);
    }
  });
});
