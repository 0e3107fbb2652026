import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { apiUrl, as, cheapHash, http, PASSWORD } from "../../support/api.ts";
import { until } from "../../support/wait.ts";

export function sessionTests(site) {
  const configure = (settings) => site.write({ "etc/master.d/edit.conf": JSON.stringify(settings) });
  const withUser = async (name, rules, more = {}) =>
    configure({
      api_users: { [name]: await cheapHash() },
      external_auth: { brine: { [name]: rules } },
      ...more,
    });
  const login = (username, password, more) => http(site, "/login", { body: { username, password, ...more } });
  afterEach(() => configure({}));

  it("gives a token and a cookie, and a logout ends both", async () => {
    const { body, headers } = await http(site, "/login", {
      body: new URLSearchParams({ username: "narrow", password: PASSWORD }),
    });
    const [{ token, start, expire, ...rest }] = body.return;
    assert.deepEqual(rest, { user: "narrow", eauth: "brine", perms: [{ r1: ["test.*"] }] });
    assert.deepEqual([headers.get("x-auth-token"), Math.round(expire - start)], [token, 43200]);
    assert.match(headers.get("set-cookie"), /HttpOnly; SameSite=Strict/);
    const cookie = `other=1; ${headers.get("set-cookie").split(";")[0]}`;
    const status = async (more) => (await http(site, "/jobs", { headers: { cookie, ...more } })).status;
    assert.deepEqual(
      [
        await status(),
        await status({ origin: apiUrl(site) }),
        await status({ origin: "http://127.0.0.1:1" }),
      ],
      [200, 200, 401],
    );
    assert.equal((await http(site, "/logout", { method: "POST", headers: { cookie } })).status, 200);
    assert.deepEqual([await status(), (await http(site, `/events?token=${token}`)).status], [401, 401]);
  });

  it("neither sets nor takes the cookie for a page of another origin", async () => {
    const body = { username: "narrow", password: PASSWORD };
    const cookie = (await http(site, "/login", { body })).headers.get("set-cookie").split(";")[0];
    const foreign = [{ origin: "http://127.0.0.1:1" }, { origin: "null" }, { "sec-fetch-site": "same-site" }];
    for (const headers of foreign) {
      const login = await http(site, "/login", { body, headers });
      assert.deepEqual([login.status, login.headers.get("set-cookie")], [200, null]);
      const { status, body: refusal } = await http(site, "/session", { headers: { ...headers, cookie } });
      assert.deepEqual([status, refusal.denied], [401, undefined]);
    }
    const own = await http(site, "/session", { headers: { "sec-fetch-site": "same-origin", cookie } });
    assert.equal(own.body.return[0].user, "narrow");
  });

  it("serves the console so that no other origin can frame it or add to it", async () => {
    const { headers } = await http(site, "/app");
    const policy = headers.get("content-security-policy");
    for (const part of ["default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for"])
      assert.ok(policy.includes(part), policy);
    assert.doesNotMatch(policy, /unsafe|\*/);
    assert.deepEqual(
      [headers.get("x-frame-options"), headers.get("x-content-type-options")],
      ["DENY", "nosniff"],
    );
  });

  it("takes the hash that brine-key makes of a password on stdin", async () => {
    const made = await site.spawn("brine-key", ["--hash-password"], { input: "pass wörd \r\n" }).done;
    configure({
      api_users: { fresh: { password: made.stdout.trim(), groups: ["noc"] } },
      external_auth: { brine: { "noc%": ["test.echo"], "*": ["test.true"] } },
    });
    assert.deepEqual((await login("fresh", "pass wörd ")).body.return[0].perms, ["test.true", "test.echo"]);
    assert.deepEqual((await login("pinger", PASSWORD)).body.return[0].perms, ["test.ping"]);
  });

  it("lets a token expire, and no login lengthen it", async () => {
    const [{ start, expire }] = (await login("pinger", PASSWORD, { token_expire: 1e9 })).body.return;
    assert.equal(Math.round(expire - start), 43200);
    const brief = await as(site, "pinger", { token_expire: 0.05 });
    await until("the token to expire", async () => (await brief.get("/jobs")).status === 401);
  });

  it("follows edits of rules, passwords and users at once, on open streams too", async () => {
    await withUser("temp", ["test.ping", "@runner"]);
    const temp = await as(site, "temp");
    const stream = await temp.listen();
    assert.equal((await temp.local("r1", "test.true")).status, 401);
    await withUser("temp", ["test.true", "@runner"]);
    assert.equal((await temp.local("r1", "test.true")).status, 401, "a new hash is a new password");

    const api_users = { temp: await cheapHash() };
    configure({ api_users, external_auth: { brine: { temp: ["test.ping"] } } });
    const again = await as(site, "temp");
    configure({ api_users, external_auth: { brine: { temp: ["test.true"] } } });
    assert.deepEqual(
      [(await again.local("r1", "test.true")).status, (await again.local("r1", "test.ping")).status],
      [200, 401],
    );
    configure({ external_auth: { brine: { temp: ["test.true"] } } });
    assert.equal((await again.local("r1", "test.true")).status, 401);
    await stream.ended;
    assert.doesNotMatch(stream.text, /test\.true/);
  });

  it("honours netapi_enable_clients, and stops answering once it is turned off", async () => {
    const admin = await as(site, "admin");
    configure({ netapi_enable_clients: ["runner"] });
    assert.match((await admin.local("r1", "test.ping")).body.return, /'local' is disabled/);
    configure({ rest_cherrypy: false });
    assert.equal((await admin.get("/jobs")).status, 503);
  });

  it("stops guesses after five, even if they come together, and lets others in", async () => {
    await withUser("guessed", ["test.ping"]);
    const guesses = await Promise.all(
      Array.from({ length: 8 }, (_, at) => login("guessed", `wrong-guess-${at}`)),
    );
    assert.deepEqual(guesses.map(({ status }) => status).sort(), [401, 401, 401, 401, 401, 429, 429, 429]);
    const viaRun = await http(site, "/run", {
      body: { client: "local", tgt: "r1", fun: "test.ping", username: "guessed", password: PASSWORD },
    });
    assert.deepEqual([viaRun.status, viaRun.headers.get("retry-after")], [429, "300"]);
    await as(site, "pinger");
  });

  it("answers alike for a wrong name, password or eauth", async () => {
    const answers = [
      await login("wrong-guess-name", PASSWORD),
      await login("pinger", "wrong-guess"),
      await login("pinger", PASSWORD, { eauth: "pam" }),
    ];
    assert.deepEqual(
      answers.map(({ status, text }) => [status, text]),
      Array(3).fill([401, answers[0].text]),
    );
  });

  it("keeps passwords and tokens out of its log and its store, and tokens over a restart", async () => {
    const { token, get } = await as(site, "admin");
    await http(site, `/nowhere?token=${token}`);
    await http(site, "/run", {
      body: { client: "runner", fun: "manage.up", username: "admin", password: PASSWORD },
    });
    const { code, stderr } = await site.master.stop();
    const kept = stderr + readFileSync(site.path("var/store/data.mdb"), "latin1");
    await site.startMaster();
    assert.equal(code, 0);
    assert.match(stderr, /login from 127\.0\.0\.1 failed: for pinger, the password is wrong/);
    for (const secret of [token, PASSWORD, "wrong-guess"]) assert.ok(!kept.includes(secret), secret);
    assert.equal((await get("/jobs")).status, 200);
  });
}
