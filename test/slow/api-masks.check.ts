// Known secrets, looked for in all that the HTTP API gives to a user who has every right and asks for masks.
import assert from "node:assert/strict";
import { startRouter } from "../../src/lab/router/index.ts";
import { apiSettings, apiUrl, as, http, PASSWORD } from "../support/api.ts";
import { blockOf, LOGIN } from "../support/routers.ts";
import { sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const SECRETS = {
  login: LOGIN.password,
  ordinary: "heron",
  inFile: "Fq7-from-a-file",
  ofProxy: "Pz4-only-the-proxy",
  community: "Cm9-on-the-device",
  user: "Us3r-on-the-device",
  typed: "Ty9ed-in-a-job",
  other: "Ot8-of-r2-alone",
};
const leaksIn = (text) => Object.values(SECRETS).filter((secret) => text.includes(secret));
const local = (fun, ...arg) => ({ client: "local", tgt: "r1", fun, arg });
const runner = (fun, ...arg) => ({ client: "runner", fun, arg });

const RUNNER = `
  import { __salt__ } from "brine";
  export const read = async () => {
    const { r1 } = await __salt__["salt.execute"]("r1", "config.get", ["own:password"]);
    return { found: [r1], length: r1.length };
  };
`;

describe("a request that asks for masks", () => {
  let router, admin, stream;
  after(() => router.close());
  const site = sharedSite(async () => {
    router = await startRouter({ hostname: "r1", ...LOGIN });
    return {
      ids: ["r1", "r2"],
      files: {
        "pillar/top.sls": "base: {r1: [r1], r2: [r2]}\n",
        "pillar/r1.sls": `proxy: ${JSON.stringify(blockOf(router))}\nvpn: {password: heron}\nmotto: !file motto\n`,
        "pillar/r2.sls": `proxy: {proxytype: dummy}\nvpn: {password: ${SECRETS.other}}\n`,
        "etc/secrets/motto": SECRETS.inFile,
        "salt/_runners/own.ts": RUNNER,
      },
      proxy: { own: { password: SECRETS.ofProxy } },
      master: await apiSettings({
        admin: [".*", "@runner", "@wheel"],
        limited: [{ r1: ["test.*"] }, "@salt"],
      }),
    };
  });
  const masked = (body, path = "/") =>
    http(site, path, { body, token: admin.token, headers: { "x-mask-secrets": "true" } });

  before(async () => {
    admin = await as(site, "admin");
    stream = await admin.listen();
    const push = (text) => site.call("r1", "net.load_config", `text=${text}`);
    await site.call("r1", "net.backup");
    await push(`snmp-server community ${SECRETS.community} RO\nusername bob password 0 ${SECRETS.user}`);
    await site.call("r1", "net.backup");
    await site.call("r1", "mine.send", "running", "mine_function=net.config");
    await site.call("r1", "mine.send", "motto", "mine_function=pillar.get", "motto");
    await site.call("r1", "grains.setval", "api_token", SECRETS.inFile);
    const kwargs = `job_kwargs={password: ${SECRETS.typed}}`;
    await site.call("r1", "schedule.add", "job", "function=test.arg", "hours=9", kwargs);
  });

  const COMMANDS = [
    local("pillar.items"),
    local("pillar.raw"),
    local("pillar.get", "proxy:password"),
    local("pillar.get", "vpn:password"),
    local("pillar.get", "motto"),
    local("config.get", "own:password"),
    local("test.get_opts"),
    local("test.cross_test", "pillar.get", ["vpn:password"]),
    local("net.config"),
    local("net.cli", "show running-config"),
    local("users.config"),
    local("snmp.config"),
    local("schedule.list"),
    local("test.arg", `password=${SECRETS.typed}`),
    local("mine.get", "r1", "running"),
    { ...local("mine.get", "r1", "motto"), tgt: "r2" },
    { ...local("mine.get", "r1", ["motto", "running"]), tgt: "r2" },
    local(["test.ping", "pillar.get", "config.get"], [], ["vpn:password"], ["own:password"]),
    { ...local("config.get", "own:password"), client: "local_batch", tgt: "*", batch: 1 },
    { ...local("pillar.items"), client: "local_subset", tgt: "*", full_return: true },
    runner("backup.show", "r1", "secrets=True"),
    runner("backup.diff", "r1", "secrets=True"),
    runner("pillar.show_pillar", "r1"),
    runner("mine.get", "r1", "running"),
    runner("mine.get", "r1", "motto"),
    runner("salt.execute", "*", "pillar.get", ["vpn:password"]),
    runner("salt.execute", "r1", "config.get", ["own:password"]),
    { ...runner("salt.execute", "r1", "test.echo", [SECRETS.inFile]), full_return: true },
    runner("own.read"),
  ];
  for (const command of COMMANDS)
    it(`gets no secret from ${command.client} ${command.fun} ${command.arg}`, async () => {
      const [plain, shown] = [await admin.post(command), await masked(command)];
      assert.notDeepEqual(leaksIn(plain.text), [], plain.text);
      assert.deepEqual([shown.status, leaksIn(shown.text)], [200, []], shown.text);
      assert.match(shown.text, /\*{8}/);
    });

  it("still hands a runner the real values to work with", async () => {
    const { body } = await masked(runner("own.read"));
    assert.deepEqual(body.return, [{ found: ["********"], length: SECRETS.ofProxy.length }]);
  });

  it("gets a backup as it is shown without secrets, and not its bytes", async () => {
    for (const fun of ["backup.show", "backup.diff"]) {
      const { body } = await masked(runner(fun, "r1", "secrets=True"));
      assert.equal(body.return[0], await admin.result(runner(fun, "r1")));
    }
    const { body } = await masked(runner("backup.show", "r1", "secrets=True", "base64=True"));
    assert.deepEqual(body.return, ["********"]);
  });

  it("gets no secret from grains, a change of pillar, or a refusal that quotes it", async () => {
    site.write({ "pillar/r2.sls": "proxy: {proxytype: dummy}\nvpn: {password: new}\n" });
    const answers = [
      await masked(undefined, "/minions"),
      await masked(runner("pillar.diff", "r2")),
      await masked({ ...local("test.ping"), tgt: `r1 password=${SECRETS.typed} and`, tgt_type: "compound" }),
    ];
    for (const { text } of answers) {
      assert.deepEqual(leaksIn(text), [], text);
      assert.match(text, /\*{8}/);
    }
  });

  it("gets no secret in an answer that waits in a file", async () => {
    const filler = "x\n".repeat(400_000);
    for (const id of ["r1", "r2"])
      for (const name of "abcdef")
        await admin.result({
          ...local(
            "mine.send",
            name,
            "mine_function=test.echo",
            filler.slice(0, 600_000) + `\n${SECRETS.inFile}`.repeat(Number(id === "r1")),
          ),
          tgt: id,
        });
    const command = runner("mine.get", "*", [..."abcdef"]);
    const { text } = await masked([command, command]);
    assert.ok(text.length > 2 ** 24);
    assert.deepEqual(leaksIn(text), []);
    assert.doesNotMatch(text, /spooled/);
  });

  it("learns nothing from a guess at the secret of another minion", async () => {
    const guess = { r2: SECRETS.other };
    const echo = { client: "local", tgt: "r1", fun: "test.outputter", kwarg: { data: guess } };
    assert.deepEqual((await masked(echo)).body.return, [{ r1: guess }]);
    const both = { ...echo, fun: ["mine.get", "test.outputter"], arg: [["r2", "none"], [guess]], kwarg: {} };
    assert.deepEqual((await masked(both)).body.return[0].r1["test.outputter"], guess);
    const { body } = await masked(runner("salt.execute", "r1", "test.echo", [SECRETS.other]));
    assert.deepEqual(body.return, [{ r1: SECRETS.other }]);
  });

  it("is made by the client's option", async () => {
    const { BrineClient } = await import("brine/client");
    const brine = new BrineClient({ url: apiUrl(site), masked: true });
    await brine.login({ username: "admin", password: PASSWORD });
    assert.equal((await brine.local("r1", "pillar.get", { arg: ["motto"] })).r1.value, "********");
  });

  it("needs no header for events and stored jobs, which hold none of these", async () => {
    const target = {
      tgt: `I@proxy:password:${SECRETS.login}* and I@motto:${SECRETS.inFile}`,
      tgt_type: "compound",
    };
    await admin.result({ ...local("test.ping"), ...target });
    await admin.result({ ...local("test.ping"), metadata: target });
    await admin.result({ ...local("test.ping"), tgt: "vpn:password:heron", tgt_type: "pillar" });
    const { jid } = await admin.result({ ...local("pillar.items"), client: "local_async" });
    await stream.hears(`salt/job/${jid}/ret/r1`);
    const { tag } = await admin.result({ ...runner("own.read"), client: "runner_async" });
    await stream.hears(`${tag}/ret`);
    await site.runner("event.send", "from/master", `{password: ${SECRETS.typed}}`);
    await site.call("r1", "event.send", "from/minion", `{note: ${SECRETS.inFile}}`, "with_pillar=True");
    await until("the last event", () => stream.text.includes("tag: from/minion"));

    const jobs = await admin.get("/jobs");
    assert.match(jobs.text, /"Target": "I@proxy:password:\*{8} and I@motto:\*{8}"/);
    const stored = await Promise.all(
      Object.keys(jobs.body.return[0]).map((each) => admin.get(`/jobs/${each}`)),
    );
    const texts = [
      ...[jobs, ...stored].map(({ text }) => text),
      ...stream.events.map((each) => JSON.stringify(each)),
    ];
    const isGuess = (text) => /test\.(echo|outputter)/.test(text) && `${leaksIn(text)}` === SECRETS.other;
    const leaks = texts.filter((text) => leaksIn(text).length > 0 && !isGuess(text));
    assert.deepEqual(
      leaks.map((text) => `${leaksIn(text)} in ${text.slice(0, 400)}`),
      [],
    );
  });

  it("has a runner's arguments only in its last event, when the secrets of its minions are known", async () => {
    const limited = await as(site, "limited");
    const command = runner("salt.execute", "r1", "test.echo", [SECRETS.inFile]);
    const { tag } = await limited.result({ ...command, client: "runner_async" });
    const [first, last] = [await stream.hears(`${tag}/new`), await stream.hears(`${tag}/ret`)];
    assert.deepEqual([first.data.fun, first.data.fun_args], ["runner.salt.execute", undefined]);
    assert.deepEqual(last.data.fun_args, ["r1", "test.echo", ["********"]]);
  });
});
