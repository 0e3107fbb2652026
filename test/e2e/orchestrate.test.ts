import assert from "node:assert/strict";
import { rolloutSite } from "../support/rollout-site.ts";

describe("an orchestration", () => {
  const { site, trace, started, traced, release } = rolloutSite({
    "salt/change.sls": "change: {module.run: [{work.change: [{fail: '{{ pillar.get('fail', '') }}'}]}]}",
    "salt/calm.sls": "calm: test.nop",
  });
  const orchestrate = async (text, ...words) => {
    site.write({ "salt/orch.sls": text });
    const { retcode, notice, return: value } = await site.runner("state.orch", "orch", ...words);
    assert.equal(value.retcode, retcode, value);
    const [report] = Object.values(value.data);
    const steps = Array.isArray(report)
      ? report
      : Object.fromEntries(Object.values(report).map((step) => [step.__id__, step]));
    return { retcode, notice, steps };
  };
  const UPGRADE = `
    leaves:
      salt.function:
        - name: work.change
        - tgt: 'r[34]'
        - batch: 1
        - require: [{salt: spines}]
    spines:
      salt.state:
        - tgt: {{ pillar.spines }}
        - tgt_type: list
        - sls: [change]
        - batch: 50%
        - test: False
        - pillar: {fail: '{{ salt.pillar.get('fail', '') }}'}
    tell:
      salt.runner:
        - name: event.send
        - tag: upgrade/failed
        - onfail: [{salt: spines}]
  `;

  it("runs steps by their requisites, and gives Salt's shape", async () => {
    site.write({ "salt/orch.sls": UPGRADE });
    const { data, ...rest } = await site.json("brine-run", "state.orchestrate", "orch");
    assert.deepEqual(rest, { outputter: "highstate", retcode: 0 });
    assert.deepEqual(started(), ["r1", "r2", "r3", "r4"]);
    const [[id, report]] = Object.entries(data);
    assert.match(id, /_master$/);
    const spines = report["salt_|-spines_|-spines_|-state"];
    assert.equal(spines.comment, "States ran successfully. Updating r1, r2.");
    assert.deepEqual([spines.changes.out, Object.keys(spines.changes.ret)], ["highstate", ["r1", "r2"]]);
    assert.match(spines.__jid__, /^\d{20}$/);
    assert.deepEqual(report["salt_|-leaves_|-work.change_|-function"].changes.ret.r4, {
      result: true,
      diff: "+ntp server a",
    });
  });

  it("holds back what requires a failed step, runs onfail, and exits 1", async () => {
    site.write({ "salt/orch.sls": UPGRADE });
    const { code, stdout } = await site.run("brine-run", "state.orch", "orch", "pillar={fail: r2}");
    assert.match(
      stdout,
      /Run failed on minions: r2[^]*requisite failed: orch.spines[^]*'event.send' executed/,
    );
    assert.deepEqual([code, started()], [1, ["r1", "r2"]]);
  });

  it("changes nothing in a dry run, even where a step says test: False", async () => {
    const { retcode, steps } = await orchestrate(UPGRADE, "test=True");
    assert.deepEqual([retcode, steps.spines.result, steps.leaves.result, trace()], [0, null, null, ""]);
    assert.deepEqual(Object.keys(steps.spines.changes.ret), ["r1", "r2"]);
    site.write({ "salt/inner.sls": "work.change: {salt.function: [{tgt: r1}]}" });
    const nested = await orchestrate("state.orch: {salt.runner: [{mods: inner}]}", "test=True");
    assert.equal(nested.steps["state.orch"].result, null);
    const templated = await orchestrate(
      "{% do salt.saltutil.runner('state.orch', mods='inner') %}",
      "test=True",
    );
    assert.match(templated.steps[0], /a dry run cannot call the runner state.orch/);
    site.write({
      "salt/_runners/own.js": `
        import { __salt__, fn } from "brine";
        export const go = fn({ doc: "", params: { test: "boolean" } }, () => __salt__["state.orch"]("inner"));
      `,
    });
    assert.match(JSON.stringify(await site.runner("own.go", "test=True")), /would be executed on target r1/);
    assert.equal(trace(), "");
  });

  it("finds the slips of every step before it runs the first", async () => {
    const { retcode, steps } = await orchestrate(`
      work.change: {salt.function: [{tgt: r1}]}
      a: {salt.state: [{tgt: r1}, {sls: calm}, {bacth: 1}]}
      b: {salt.state: [{tgt: r1}]}
      c: {salt.state: [{tgt: r1}, {sls: calm}, {batch: 0}]}
      d: {salt.function: [{tgt: r1}, {require: [{salt: nothing}]}]}
      e: cmd.run
      manage.upp: salt.runner
    `);
    const expected = [
      /line 2.*Did you mean 'batch'/,
      /either 'sls'/,
      /'batch' must be/,
      /does not exist/,
      /cannot run on the master/,
      /Did you mean 'manage.up'/,
    ];
    assert.equal(steps.length, expected.length);
    expected.forEach((pattern, at) => assert.match(steps[at], pattern));
    assert.deepEqual([retcode, trace()], [1, ""]);
  });

  it("stops a batch and the run at failhard, naming what it left", async () => {
    const { steps, notice } = await orchestrate(`
      work.change: {salt.function: [{tgt: 'r*'}, {arg: [fail=r2]}, {batch: 1}, {failhard: True}]}
      later: {salt.state: [{tgt: r1}, {sls: change}]}
    `);
    assert.match(
      steps["work.change"].comment,
      /failed on minions: r2.*\nNot attempted, because r2 failed: r3, r4, r5, r10/,
    );
    assert.match(notice, /not attempted.*: later/);
    assert.deepEqual(started(), ["r1", "r2"]);
  });

  it("fails for a missing minion or an empty target, unless the step allows it", async () => {
    const { steps } = await orchestrate(`
      {% set both = "{tgt: [r1, r99]}, {tgt_type: list}, {sls: calm}" %}
      missing: {salt.state: [{{ both }}]}
      named: {salt.state: [{{ both }}, {fail_minions: r99}]}
      counted: {salt.state: [{{ both }}, {allow_fail: 1}]}
      unexpected: {salt.state: [{{ both }}, {expect_minions: False}]}
      empty: {salt.function: [{name: test.ping}, {tgt: 'x*'}]}
      untrue: {salt.function: [{name: test.false}, {tgt: r1}]}
      up: {salt.state: [{tgt: {{ salt.saltutil.runner('manage.up', tgt='r1*') }}}, {tgt_type: list}, {sls: calm}]}
    `);
    assert.deepEqual(
      Object.keys(steps).filter((id) => steps[id].result),
      ["named", "counted", "unexpected", "up"],
    );
    assert.deepEqual(steps.counted.warnings, ["Failed, which this step allows: r99"]);
    assert.equal(steps.up.comment, "States ran successfully. No changes made to r1, r10.");
  });

  it("hears an event that came while its cause still ran, and counts it once", async () => {
    const { steps } = await orchestrate(`
      event.send: {salt.function: [{tgt: 'r[12]'}, {arg: [site/back]}]}
      first: {salt.wait_for_event: [{name: 'site/*'}, {id_list: [r1, r2]}]}
      again: {salt.wait_for_event: [{name: 'site/*'}, {id_list: [r1]}, {timeout: 0}]}
    `);
    assert.deepEqual([steps.first.result, steps.first.changes], [true, { minions_seen: ["r1", "r2"] }]);
    assert.equal(steps.again.comment, "Timeout value reached. No event came for: r1");
  });

  it("refuses to run itself for ever", async () => {
    const { retcode, steps } = await orchestrate("state.orch: {salt.runner: [{mods: orch}]}");
    assert.match(JSON.stringify(steps), /nested 10 deep at most/);
    assert.equal(retcode, 1);
  });

  it("on Ctrl-C finishes the device in flight, and neither retries nor goes on", async () => {
    site.write({
      "salt/orch.sls": `
        work.change: {salt.function: [{tgt: 'r[123]'}, {kwarg: {hold: r1}}, {batch: 1}, {batch_wait: 3600}, {retry: {interval: 3600}}]}
        later: {salt.state: [{tgt: r4}, {sls: change}]}
      `,
    });
    const run = site.spawn("brine-run", ["state.orch", "orch"]);
    await traced("+r1");
    run.child.kill("SIGINT");
    await run.logged(/Stopping/);
    release();
    const { code, stdout } = await run.done;
    assert.match(
      stdout,
      /rollout was interrupted: r2, r3[^]*ID: later[^]*Not attempted, because the run was interrupted/,
    );
    assert.deepEqual([code, trace()], [130, "+r1 -r1"]);
  });
});
