import assert from "node:assert/strict";
import { sign } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { loadPrivateKey, publicPem } from "../../src/link/keys.ts";
import { dial } from "../../src/link/tls/dial.ts";
import { loadIdentity } from "../../src/link/tls/identity.ts";
import { challenge } from "../../src/link/tls/protocol.ts";
import { DUMMY, sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

describe("trust", () => {
  const site = sharedSite({
    ids: [],
    master: { auto_accept: false },
    files: { "pillar/common.sls": `${DUMMY}secret: of-{{ grains.id }}\n` },
  });
  const lines = [];
  after(() => lines.forEach(({ peer }) => peer.close("done")));

  /** A link that speaks the protocol by hand, with a key of its own. */
  async function line() {
    const pkiFolder = site.path("by-hand");
    const notices = [];
    const address = { host: "127.0.0.1", port: site.port, pkiFolder };
    const { peer, socket } = await dial(address, await loadIdentity(join(pkiFolder, "key")), (name, body) =>
      notices.push({ name, ...body }),
    );
    const key = await loadPrivateKey(join(pkiFolder, "key.pem"));
    const signIn = (id, publicKey = publicPem(key)) =>
      peer.call("sign-in", { id, publicKey, proof: sign("sha256", challenge(socket, id), key) });
    lines.push({ peer });
    return { peer, socket, notices, signIn };
  }
  const keys = () => site.json("brine-key", "-L");

  it("drops a link that sends a large message before it has signed in", async () => {
    const { peer } = await line();
    await assert.rejects(peer.call("pillar", { grains: "x".repeat(16_000) }), /no accepted key/);
    await assert.rejects(peer.call("pillar", { grains: "x".repeat(2 ** 14) }), /the link (closed|failed)/);
  });

  it("takes a sign-in whose link has just closed for a lost link, and no fault", async () => {
    const { peer, socket } = await line();
    peer.close("cut");
    await until("the socket to close", () => socket.closed);
    assert.throws(() => challenge(socket, "r9"), { name: "CommandError", message: "the link closed" });
  });

  it("gives a pending key nothing, and starts the minion once it is accepted", async () => {
    const proxy = await site.startProxy("r1", { wait: false });
    await proxy.logged(/brine-key -a r1/);
    assert.equal((await site.brine("r1", "test.ping")).code, 2);
    const { peer, signIn } = await line();
    await signIn("r2");
    for (const request of ["pillar", "read", "list", "return", "event"]) {
      await assert.rejects(peer.call(request, { id: "r2", grains: {} }), /no accepted key/);
    }
    assert.equal((await site.run("brine-key", "-y", "-a", "r*")).code, 0);
    await site.settled("r1");
    assert.equal(await site.call("r1", "pillar.get", "secret"), "of-r1");
  });

  it("lets no minion read another's pillar, by its id or by its grains", async () => {
    const { peer, signIn } = await line();
    await signIn("r2");
    await assert.rejects(peer.call("pillar", { id: "r1", grains: {} }), /no accepted key/);
    assert.equal((await peer.call("pillar", { id: "r2", grains: { id: "r1" } })).pillar.secret, "of-r2");
  });

  it("lets no minion answer for another, or for a job that was not sent to it", async () => {
    const { peer, signIn, notices } = await line();
    await signIn("r2");
    const { jid } = await site.request("publish", {
      tgt: "r1",
      tgt_type: "glob",
      calls: [{ fun: "test.sleep", typed: ["60"] }],
      user: "test",
    });
    const forged = { jid, return: "forged", retcode: 0, success: true };
    await assert.rejects(peer.call("return", { ...forged, id: "r1" }), /no accepted key/);
    await peer.call("return", { ...forged, id: "r2" });
    assert.deepEqual((await site.runner("jobs.list_job", jid)).return.Result, {});
    assert.ok(!notices.some(({ name }) => name === "job"));
    await assert.rejects(peer.call("event", { id: "r2", tag: "salt/minion/r1/start", data: {} }), /reserved/);
  });

  it("denies a second key for a known id, and a key that is not proved", async () => {
    const { signIn, notices } = await line();
    await signIn("r1");
    assert.deepEqual(notices, [{ name: "key", id: "r1", state: "denied" }]);
    assert.deepEqual((await keys()).minions_denied, ["r1"]);
    const real = publicPem(await loadPrivateKey(join(site.root, "pki/proxy/r1/minion.pem")));
    await assert.rejects(signIn("r1", real), /proof does not match/);
    await assert.rejects(signIn("../r1"), /cannot be a minion id/);
    assert.equal(await site.call("r1", "test.ping"), true);
  });

  it("cuts a key off the moment it is rejected, and asks before it does so", async () => {
    const { peer, signIn } = await line();
    await signIn("r2");
    const declined = await site.spawn("brine-key", ["--include-accepted", "-r", "r2"], { input: "n\n" }).done;
    assert.equal(declined.code, 1);
    await peer.call("pillar", { id: "r2", grains: {} });
    await site.spawn("brine-key", ["--include-accepted", "-r", "r2"], { input: "y\n" }).done;
    await assert.rejects(peer.call("pillar", { id: "r2", grains: {} }), /no accepted key/);
    assert.deepEqual((await keys()).minions_rejected, ["r2"]);
  });

  it("keeps keys, sockets and the store to their owner", () => {
    for (const path of [
      "run",
      "run/master.sock",
      "store",
      "pki/master/master.pem",
      "pki/proxy/r1/minion.pem",
    ]) {
      assert.equal(statSync(join(site.root, path)).mode & 0o077, 0, path);
    }
  });

  it("refuses a master with another key, until its fingerprint is configured", async () => {
    await site.master.stop();
    assert.deepEqual((await keys()).minions, ["r1"]);
    site.write({ "var/pki/master": null });
    await site.startMaster();
    await site.proxies.r1.logged(/is not trusted/);
    await site.proxies.r1.stop("SIGKILL");
    const { local } = await site.json("brine-key", "-F");
    site.write({ "etc/proxy.d/finger.conf": `master_finger: "${local["master.pub"]}"` });
    await site.startProxy("r1");
    await until("a ping", () => site.call("r1", "test.ping"));
  });
});
