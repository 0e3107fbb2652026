import assert from "node:assert/strict";
import { as, http, PASSWORD } from "../../support/api.ts";
import { until } from "../../support/wait.ts";

export function commandTests(site) {
  let admin;
  before(async () => (admin = await as(site, "admin")));
  const ping = { client: "local", tgt: "r1", fun: "test.ping" };
  const raw = (type, body, accept = "*/*") =>
    http(site, "/", { token: admin.token, body, headers: { "content-type": type, accept } });
  const jobCount = async () => Object.keys((await site.runner("jobs.list_jobs")).return).length;

  it("compresses a large answer for a client that takes gzip", async () => {
    const text = "é".repeat(20_000);
    const body = { ...ping, tgt: "*", fun: "test.echo", arg: [text] };
    for (const [taken, used] of [
      ["br, gzip;q=0.5", "gzip"],
      ["gzip;q=0", null],
      ["identity", null],
    ]) {
      const answer = await http(site, "/", {
        token: admin.token,
        body,
        headers: { "accept-encoding": taken },
      });
      assert.deepEqual([answer.headers.get("content-encoding"), answer.body.return[0].r1], [used, text]);
    }
    assert.equal((await admin.post(ping)).headers.get("content-encoding"), null);
  });

  it("runs a list of commands in order, and answers as salt-api does", async () => {
    const { body } = await admin.post([
      { ...ping, tgt: "*" },
      { ...ping, tgt: ["r1", "ghost"], tgt_type: "list" },
      { ...ping, tgt: "nobody" },
      { ...ping, fun: ["test.echo", "test.true"], arg: [["hi"], []] },
      { client: "runner", fun: "manage.up", tgt: "r*" },
    ]);
    assert.deepEqual(body, {
      return: [
        { r1: true, hidden2: true },
        { r1: true, ghost: false },
        {},
        { r1: { "test.echo": "hi", "test.true": true } },
        ["r1"],
      ],
    });
  });

  it("keeps JSON's types and every digit, and takes name=value as a keyword", async () => {
    const command =
      '{"client": "local", "tgt": "r1", "fun": "test.arg", "arg": ["1", 18446744073709551615, "test=True"], "kwarg": {"k": "a=b"}}';
    assert.equal(
      (await raw("application/json; charset=utf-8", command)).text,
      '{"return": [{"r1": {"args": ["1", 18446744073709551615], "kwargs": {"k": "a=b", "test": true}}}]}',
    );
  });

  it("reads a form's arguments as the command line's, and speaks YAML", async () => {
    const form = "client=local&tgt=r1&fun=test.arg&arg=1&arg=65000:10&arg=n%3D[2]&kwarg={k: yes}&timeout=5";
    assert.deepEqual((await admin.post(new URLSearchParams(form))).body.return, [
      { r1: { args: [1, "65000:10"], kwargs: { n: [2], k: true } } },
    ]);
    const yaml = await raw(
      "application/x-yaml",
      "\uFEFF- client: local\r\n  tgt: r1\r\n  fun: test.ping",
      "application/x-yaml",
    );
    assert.equal(yaml.text, "return:\n- r1: true\n");
  });

  it("gives return codes with full_return", async () => {
    const { r1, ghost } = await admin.result({
      ...ping,
      tgt: "r1,ghost",
      expr_form: "list",
      fun: "test.retcode",
      full_return: true,
    });
    assert.deepEqual([r1.ret, r1.retcode, ghost.retcode, ghost.returned], [true, 42, 1, false]);
  });

  it("starts a job, announces it, and records who asked", async () => {
    const stream = await admin.listen("?tag=salt/job/*");
    const { status, body } = await admin.post({ tgt: "r*", fun: "test.echo", arg: "é\nx" }, "/minions");
    const [{ jid, minions }] = body.return;
    assert.deepEqual([status, minions, body._links], [202, ["r1"], { jobs: [{ href: `/jobs/${jid}` }] }]);
    assert.equal((await stream.hears(`salt/job/${jid}/ret/r1`)).data.return, "é\nx");
    assert.ok(stream.text.startsWith(`retry: 400\ntag: salt/job/${jid}/new\ndata: {`));
    const job = (await admin.get(`/jobs/${jid}`)).body;
    assert.deepEqual([job.return, job.info[0].Target], [[{ r1: "é\nx" }], "r*"]);
    assert.equal((await site.runner("jobs.list_jobs")).return[jid].User, "admin");
  });

  it("runs in batches and subsets, and names what a failure kept from running", async () => {
    const batch = { ...ping, client: "local_batch", tgt: "*", batch: 1 };
    assert.deepEqual((await admin.post(batch)).body.return, [{ hidden2: true }, { r1: true }]);
    const [, last] = (await admin.post({ ...batch, fun: "test.retcode", failhard: true, full_return: true }))
      .body.return;
    assert.deepEqual([last.r1.ret, last.r1.jid], ["Not attempted, because hidden2 failed.", null]);
    assert.deepEqual(await admin.result({ ...ping, client: "local_subset", tgt: "*", subset: 1 }), {
      hidden2: true,
    });
  });

  it("tells of a command that ran when a later one cannot start", async () => {
    const spread = { ...ping, client: "local_batch", spread_by: "absent" };
    const [first, second, third] = (await admin.post([ping, spread, ping])).body.return;
    assert.deepEqual(first, { r1: true });
    assert.match(second, /^ERROR: Nothing was run/);
    assert.match(third, /^ERROR: not run/);
  });

  it("gives the results of runner_async and wheel_async as events", async () => {
    const stream = await admin.listen();
    const run = await admin.result({ client: "runner_async", fun: "manage.up", arg: ["r1"] });
    const { user, return: up } = (await stream.hears(`${run.tag}/ret`)).data;
    assert.deepEqual([user, up], ["admin", ["r1"]]);
    const wheel = await admin.result({ client: "wheel_async", fun: "key.list", match: "accepted" });
    assert.deepEqual((await stream.hears(`${wheel.tag}/ret`)).data.return, { minions: ["hidden2", "r1"] });
  });

  it("lists minions and keys", async () => {
    assert.equal((await admin.get("/minions/r1")).body.return[0].r1.id, "r1");
    assert.deepEqual(Object.keys((await admin.get("/minions/")).body.return[0]).sort(), ["hidden2", "r1"]);
    assert.deepEqual((await admin.get("/keys")).body.return, {
      minions: ["hidden2", "r1"],
      minions_pre: [],
      minions_rejected: [],
      minions_denied: [],
    });
    assert.match((await admin.get("/keys/r1")).body.return.minions.r1, /^(\w\w:){31}\w\w$/);
  });

  it("rejects and accepts keys, and an accepted one only when told to", async () => {
    const wheel = async (fun, rest) => (await admin.result({ client: "wheel", fun, ...rest })).data;
    const refused = await wheel("key.reject", { match: "hidden2" });
    assert.deepEqual([refused.success, /include_accepted/.test(refused.return)], [false, true]);
    assert.deepEqual((await wheel("key.reject", { match: "hid*", include_accepted: "True" })).return, {
      minions_rejected: ["hidden2"],
    });
    assert.deepEqual((await wheel("key.accept", { match: "hidden2" })).return, {});
    const accepted = await wheel("key.accept_dict", {
      match: { minions_rejected: ["hidden2"] },
      include_rejected: true,
    });
    assert.deepEqual([accepted.return, accepted.user], [{ minions: ["hidden2"] }, "admin"]);
    await until("hidden2 to be back", () => site.call("hidden2", "test.ping"));
  });

  it("takes a password or a token on /run", async () => {
    for (const proof of [{ username: "admin", password: PASSWORD, eauth: "brine" }, { token: admin.token }])
      assert.deepEqual((await http(site, "/run", { body: [{ ...ping, ...proof }] })).body, {
        return: [{ r1: true }],
      });
    assert.equal((await http(site, "/run", { body: [{ ...ping, token: admin.token }, ping] })).status, 400);
  });

  it("refuses by name what it cannot honour, and then runs nothing", async () => {
    const before = await jobCount();
    for (const [command, message] of [
      [{ ...ping, client: "ssh" }, /client 'ssh' is not supported/],
      [{ ...ping, test: true }, /'test' is not supported/],
      [{ ...ping, batch: "1" }, /'batch' is not supported.*local_batch/],
      [{ ...ping, ret: "mysql" }, /'ret' is not supported/],
      [{ ...ping, tgt: undefined }, /'tgt' is required/],
      [{ ...ping, kwarg: [1] }, /'kwarg' must be a mapping/],
      [{ ...ping, tgt: "r1 and", tgt_type: "compound" }, /bad compound target/],
      [{ ...ping, tgt: `${"a or ".repeat(500)}r1`, tgt_type: "compound" }, /1000 words/],
      [{ ...ping, tgt_type: "range" }, /'tgt_type' must be one of/],
      [{ ...ping, fun: ["test.ping", "test.true"], arg: ["x"] }, /one list of arguments for each/],
      [{ ...ping, client: "local_batch", batch: "0" }, /'batch' must be a number of devices/],
      [{ client: "wheel", fun: "config.values" }, /'config.values' is not supported/],
      [{ client: "runner", fun: "state.event" }, /use GET \/events/],
    ]) {
      const { status, body } = await admin.post([ping, command]);
      assert.equal(status, 400, JSON.stringify(command));
      assert.match(body.return, message);
    }
    assert.equal(await jobCount(), before);
    assert.match(
      (await admin.post({ client: "runner_async", fun: "manage.upp" })).body.return,
      /is not available/,
    );
    assert.equal((await admin.post({ mid: "r3" }, "/keys")).status, 501);
  });

  it("refuses a body that is broken or past a limit", async () => {
    const aliases = `a: &a ${"x".repeat(10_000)}\nb: [${"*a, ".repeat(100)}]`;
    for (const [type, body, status, message] of [
      ["application/json", "{", 400, /not valid JSON/],
      ["application/json", "", 400, /no body/],
      ["application/json", "[1]", 400, /a list of mappings/],
      ["application/json", Buffer.from('"\xff"', "latin1"), 400, /not valid UTF-8/],
      ["application/json", "[".repeat(5000), 400, /nested deeper/],
      ["application/json", JSON.stringify(Array(101).fill(ping)), 400, /100 commands/],
      ["application/json", " ".repeat(65537), 413, /limit of 65536 bytes/],
      ["application/x-www-form-urlencoded", JSON.stringify(ping), 400, /looks like JSON/],
      ["text/yaml", aliases, 400, /aliases/],
      ["application/xml", "<a/>", 415, /must be one of application\/json/],
    ]) {
      const answer = await raw(type, body);
      assert.equal(answer.status, status, answer.text);
      assert.match(answer.body.return, message);
    }
    assert.equal((await admin.get("/jobs/%zz")).status, 400);
    for (const path of ["/login", "/run"])
      assert.equal(
        (await http(site, path, { body: new URLSearchParams({ a: "x".repeat(17_000) }) })).status,
        413,
      );
  });

  it("serves each route of its OpenAPI document, and asks for a token where that says so", async () => {
    const { paths, components } = (await http(site, "/openapi.json")).body;
    assert.deepEqual(components.schemas.Job.required, ["tgt", "fun"]);
    assert.equal(components.schemas.Job.properties.timeout.type, "number");
    assert.ok(Object.keys(paths).length > 10);
    for (const [path, methods] of Object.entries(paths)) {
      for (const [method, { security }] of Object.entries(methods)) {
        const { status } = await http(site, path.replace(/\{\w+\}/, "x"), { method: method.toUpperCase() });
        assert.equal(status, security ? { get: 200, post: 400 }[method] : 401, `${method} ${path}`);
      }
    }
  });
}
