import assert from "node:assert/strict";
import { IDS, rolloutSite } from "../support/rollout-site.ts";
import { until } from "../support/wait.ts";

describe("a rollout", () => {
  const { site, trace, started, traced, release } = rolloutSite();
  const change = (...words) => site.brine("r*", "work.change", ...words);
  const inTurn = (ids) => ids.map((id) => `+${id} -${id}`).join(" ");

  it("goes in sorted order, and at a failure names the rest as not attempted", async () => {
    const { code, stderr } = await change("-b", "1", "--failhard", "fail=r2");
    assert.equal(trace(), inTurn(["r1", "r2"]));
    assert.match(stderr, /^Failed: r2\nNot attempted, because r2 failed: r3, r4, r5, r10$/m);
    assert.equal(code, 1);
  });

  it("goes on to its end when the reader of long results leaves", async () => {
    const words = ["-b", "1", "--out=json", "r*", "test.echo", "x".repeat(100_000)];
    const { child, done } = site.spawn("brine", words);
    child.stdout.destroy();
    const { code, stderr } = await done;
    assert.deepEqual([code, stderr], [0, ""]);
  });

  it("fills a place as soon as it is free, and never exceeds a share", async () => {
    const run = change("-b", "34%", "hold=r1");
    await traced("-r10");
    release();
    assert.equal((await run).code, 0);
    assert.equal(trace().replace("+r1 ", ""), `${inTurn(IDS.slice(1))} -r1`);
  });

  it("stops when the budget is spent, and keeps JSON one document", async () => {
    const { code, stdout } = await change(
      "-b",
      "1",
      "--max-failures",
      "2",
      "--static",
      "--out=json",
      "fail=r1,r3",
    );
    assert.deepEqual(started(), ["r1", "r2", "r3"]);
    assert.equal(JSON.parse(stdout).r10, "Not attempted, because 2 devices failed.");
    assert.equal(code, 1);
  });

  it("starts nothing else after a failed canary, whatever the budget", async () => {
    const { stderr } = await change("--canary", "2", "--max-failures", "5", "fail=r2");
    assert.deepEqual(started().sort(), ["r1", "r2"]);
    assert.match(stderr, /because the canary r2 failed: r3, r4, r5, r10/);
  });

  it("keeps partners apart, and leaves the partner of a failed device alone", async () => {
    const run = change("--spread-by", "pair", "--out=grouped", "hold=r1", "fail=r3");
    await traced("-r10");
    assert.deepEqual(started().sort(), ["r1", "r10", "r3", "r5"]);
    release();
    const { code, stdout } = await run;
    assert.match(trace(), /-r1 \+r2 -r2$/);
    assert.deepEqual(stdout.match(/^r.*/gm), [
      "r1, r2, r5, r10 (4 devices):",
      "r3 (1 device, failed):",
      "r4 (1 device, not attempted):",
    ]);
    assert.equal(stdout.split("+ntp server a").length, 2);
    assert.match(stdout, /Not attempted, because its partner r3 failed/);
    assert.equal(code, 1);
  });

  it("runs nothing if a device lacks the key to spread by", async () => {
    const { code, stderr } = await change("--spread-by", "rack");
    assert.match(stderr, /Nothing was run: .* 'rack', so their partners are unknown: r4\./);
    assert.deepEqual([code, trace()], [1, ""]);
  });

  it("takes the first of a subset, and on Ctrl-C does not sit out a pause", async () => {
    const run = site.spawn("brine", [
      "r*",
      "work.change",
      "--subset",
      "3",
      "-b",
      "1",
      "--batch-wait",
      "3600",
    ]);
    await until("the first return", () => run.stdout.includes("+ntp"));
    const { code, stderr } = await run.stop("SIGINT");
    assert.match(stderr, /^Not attempted, because the rollout was interrupted: r2, r3$/m);
    assert.deepEqual([code, started()], [130, ["r1"]]);
  });

  it("on Ctrl-C waits for the device in flight, and on a second names it", async () => {
    const run = site.spawn("brine", ["r*", "work.change", "-b", "1", "--show-jid", "hold=r2"]);
    await until("the second job", () => run.stdout.split("jid:").length === 3);
    run.child.kill("SIGINT");
    await run.logged(/Stopping/);
    const { code, stderr } = await run.stop("SIGINT");
    assert.match(
      stderr,
      /In flight, with the outcome unknown: r2 \(job \d{20}\)\n.*interrupted: r3, r4, r5, r10/,
    );
    release();
    await site.master.logged(/Not attempted: r3, r4, r5, r10/);
    await traced("-r2");
    assert.deepEqual([code, started()], [130, ["r1", "r2"]]);
  });

  it("keeps a device in flight in the document after a second Ctrl-C", async () => {
    const run = site.spawn("brine", ["r*", "work.change", "-b", "1", "--static", "--out=json", "hold=r1"]);
    await traced("+r1");
    run.child.kill("SIGINT");
    await run.logged(/Stopping/);
    assert.match(JSON.parse((await run.stop("SIGINT")).stdout).r1, /outcome unknown/);
    release();
    await traced("-r1");
  });

  it("refuses a flag that would have no effect, and guesses at a mistyped name", async () => {
    const [idle, flag, fun, runner] = await Promise.all([
      change("--failhard"),
      change("--canry", "1"),
      site.brine("r1", "work.chnage"),
      site.run("brine-run", "manage.devcies"),
    ]);
    assert.match(idle.stderr, /--failhard needs -b/);
    assert.match(flag.stderr, /Did you mean --canary/);
    assert.match(fun.stdout, /Did you mean 'work.change'/);
    assert.match(runner.stderr, /Did you mean 'manage.devices'/);
    assert.deepEqual([idle.code, flag.code, fun.code, runner.code, trace()], [64, 64, 1, 1, ""]);
  });

  describe("pillar.diff", () => {
    const device = (rest) => ({ "pillar/extra.sls": rest });
    before(async () => {
      site.write({
        "pillar/top.sls": "base: {host: [host], 'r*': [device], 'r[12]': [extra]}",
        ...device(
          "{ntp: [a, b], snmp: {community: old-s3cret, site: x}, acl: {10: permit, 20: deny}, gone: 1}",
        ),
      });
      for (const id of ["r1", "r2"]) await site.call(id, "saltutil.refresh_pillar");
    });

    it("shows what a refresh would change, masked, and changes nothing", async () => {
      site.write(
        device(
          "{ntp: [a, c, b], snmp: {community: new-s3cret, site: x}, acl: {20: deny, 10: permit}, motd: use new-s3cret}",
        ),
      );
      const changes = {
        ntp: { at: 1, added: ["c"] },
        "snmp:community": { old: "********", new: "********" },
        acl: { old_order: ["10", "20"], new_order: ["20", "10"] },
        gone: { old: 1 },
        motd: { new: "use ********" },
      };
      assert.deepEqual((await site.runner("pillar.diff", "r*")).return, { r1: changes, r2: changes });
      assert.equal(await site.call("r1", "pillar.get", "gone"), 1);
      await site.call("r1", "saltutil.refresh_pillar");
      const after = await site.runner("pillar.diff", "r*");
      assert.deepEqual(after.return, { r2: changes });
      assert.equal(after.notice, "A refresh would change 1 of 6 minion(s).");
    });

    it("masks what a reference gave, under any key, in the old pillar too", async () => {
      site.write({ "etc/secrets/motd": "first-words\n", ...device("motd: !file motd") });
      await site.call("r1", "saltutil.refresh_pillar");
      site.write({ "etc/secrets/motd": "second-words\n" });
      assert.deepEqual((await site.runner("pillar.diff", "r1")).return, {
        r1: { motd: { old: "********", new: "********" } },
      });
    });

    it("fails where the refresh would", async () => {
      for (const [text, why] of [
        ["a: {{ nothing.here }}", /extra\.sls, line 1/],
        ["proxy: {proxytype: dumy}", /would refuse this pillar/],
      ]) {
        site.write(device(text));
        const { retcode, return: found } = await site.runner("pillar.diff", "r1");
        assert.match(found.r1.comment, why);
        assert.equal(retcode, 1);
      }
      site.write(device("{}"));
    });
  });

  describe("with a proxy that dies in the middle of a change", () => {
    it("leaves its partner alone, since it may still be changing", async () => {
      const proxy = await site.startProxy("r0");
      const run = site.brine("-L", "r0,r5", "work.change", "--spread-by", "pair", "-t", "0.1", "hold=r0");
      await traced("+r0");
      await proxy.stop("SIGKILL");
      const { code, stderr } = await run;
      assert.match(
        stderr,
        /Did not return: r0\nNot attempted, because its partner r0 .* may still be changing: r5/,
      );
      assert.deepEqual([code, started()], [1, ["r0"]]);
    });

    it("tries it first while it is away, so that its healthy partner does not change", async () => {
      await site.startProxy("r9").then((proxy) => proxy.stop());
      const { stderr } = await site.brine("-L", "r5,r9", "work.change", "--spread-by", "pair");
      assert.match(stderr, /because its partner r9 is not connected: r5/);
      assert.equal(trace(), "");
    });

    it("lists it as away in manage.devices, also after the master restarts", async () => {
      const { stdout } = await site.run("brine-run", "manage.devices", "r[01]");
      const time = "\\d{4}-\\S+Z";
      assert.match(stdout, /^MINION +STATE +SINCE +OS +VERSION +LAST_REFRESH +REASON\n/);
      assert.match(stdout, new RegExp(`^r0 +away +${time} .* ${time} +its proxy is not connected`, "m"));
      assert.match(stdout, new RegExp(`^r1 +up +${time} .* ${time} +-$`, "m"));
      const before = (await site.runner("manage.devices", "state=away")).return;
      assert.deepEqual(Object.keys(before), ["r0", "r9"]);
      await site.master.stop();
      await site.startMaster();
      assert.deepEqual((await site.runner("manage.devices", "r[09]")).return, before);
    });

    it("keeps its connection changes, also over that restart", async () => {
      const { r9 } = (await site.runner("manage.history", "r9")).return;
      assert.deepEqual(
        r9.map(({ state }) => state),
        ["up", "away"],
      );
      await site.startProxy("r9");
      await site.reaches("r9", "up");
      const changes = async () =>
        (await site.runner("manage.history", "r9")).return.r9.map(({ state }) => state);
      await until("its return", async () => (await changes()).join() === "up,away,back,up");
      assert.match(
        (await site.run("brine-run", "manage.history", "r9")).stdout,
        /^r9 +\d{4}-\S+Z +away +its proxy left/m,
      );
      assert.match((await site.run("brine-run", "manage.history", "nobody")).stderr, /no minions matched/);
    });

    it("lists the jobs that reached a device, however they were targeted, and none that it missed", async () => {
      const start_time = `start_time=${new Date().toISOString()}`;
      await site.brine("-G", "id:r1", "test.echo", "one");
      await site.brine("-C", "r0 or r1", "work.change", "fail=r1");
      await site.brine("r2", "test.echo", "other");
      const jobsOf = async (id) =>
        Object.values((await site.runner("jobs.list_jobs", `minion=${id}`, start_time)).return);
      assert.deepEqual(
        (await jobsOf("r1")).map((job) => [job.Function, job.Outcome]),
        [
          ["test.echo", "succeeded"],
          ["work.change", "failed"],
        ],
      );
      assert.deepEqual(await jobsOf("r0"), []);
      assert.match((await site.run("brine-run", "jobs.list_jobs", "minion=r*")).stderr, /no minion r\*/);
    });
  });
});
