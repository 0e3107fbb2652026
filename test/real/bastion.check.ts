// Two minions of one process reach OpenSSH through two OpenSSH jump hosts.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { Sandbox, whyUnavailable } from "./support/sandbox.ts";
import { SSHD, startSshd } from "./support/sshd.ts";

const IDS = ["d1", "d2"];
/** Inside the sandbox's own network. */
const PORTS = { inner: 2201, d1: 2202, d2: 2203 };
const DEVICE_SETTINGS = {
  inner: [],
  d1: ["Subsystem sftp internal-sftp"],
  // No SFTP, and nothing but group exchange, with an 8192-bit prime and again every megabyte.
  d2: ["KexAlgorithms diffie-hellman-group-exchange-sha256", "Ciphers aes256-ctr", "RekeyLimit 1M"],
};

describe("devices behind OpenSSH jump hosts", function () {
  this.timeout(90_000);
  let sandbox, outer, site, agent;
  const file = (name) => join(sandbox.folder, name);
  const keygen = (...args) => execFileSync("ssh-keygen", ["-q", ...args], { stdio: "pipe" });
  const logins = (name) => readFileSync(file(`${name}.log`), "utf8").match(/^Accepted /gm)?.length ?? 0;
  const pillar = (id, more) => ({
    [`pillar/${id}.sls`]: JSON.stringify({
      proxy: {
        proxytype: "linux",
        host: "127.0.0.1",
        port: PORTS[id],
        username: "ops",
        password: "secret",
        known_hosts: file("known_hosts"),
        ssh_strict: true,
        ...more,
      },
    }),
  });
  const chain = () => [
    { host: "127.0.0.1", port: outer.port, allow_agent: true },
    { host: "127.0.0.1", port: PORTS.inner, key_file: file("locked"), passphrase: "open sesame" },
  ];

  before(async function () {
    const reason = whyUnavailable([SSHD, "/usr/bin/ssh-agent", "/usr/bin/scp"]);
    if (reason) return (console.log(`Skipping the checks on jump hosts: ${reason}.`), this.skip());
    sandbox = await Sandbox.start("bastion");
    sandbox.addUser("ops", "secret");
    outer = await startSshd(sandbox, ["PasswordAuthentication no"]);
    keygen("-t", "rsa", "-b", "2048", "-N", "", "-f", file("held"));
    keygen("-t", "ed25519", "-N", "open sesame", "-f", file("locked"));
    outer.authorize(["held", "locked"].map((name) => readFileSync(file(`${name}.pub`), "utf8")).join(""));
    const known = [`[127.0.0.1]:${outer.port} ${keygen("-y", "-f", file("host_key"))}`];
    for (const [name, settings] of Object.entries(DEVICE_SETTINGS)) {
      keygen("-t", "ecdsa", "-N", "", "-f", file(`${name}.key`));
      known.push(`[127.0.0.1]:${PORTS[name]} ${readFileSync(file(`${name}.key.pub`))}`);
      const own = [
        `ListenAddress 127.0.0.1:${PORTS[name]}`,
        `HostKey ${file(`${name}.key`)}`,
        "PidFile none",
        "PasswordAuthentication yes",
      ];
      // The shared settings add an Ed25519 key, which Brine would prefer if the other were not the known one.
      const config = sandbox.write(
        `${name}.conf`,
        [...own, ...settings, readFileSync(file("sshd_config"))].join("\n"),
      );
      sandbox.spawn([SSHD, "-D", "-f", config, "-E", sandbox.write(`${name}.log`, "")]);
      await until(`${name} to listen`, () => readFileSync(file(`${name}.log`), "utf8").includes("listening"));
    }
    keygen("-H", "-f", sandbox.write("known_hosts", known.join("")));
    const env = { ...process.env, SSH_AUTH_SOCK: file("agent") };
    agent = spawn("ssh-agent", ["-D", "-a", file("agent")], { stdio: "ignore" });
    await until("the agent", () => existsSync(file("agent")));
    execFileSync("ssh-add", [file("held")], { env, stdio: "pipe" });

    site = await Site.create({
      files: {
        "pillar/top.sls": "base: {all: [all], d1: [d1], d2: [d2]}",
        "pillar/all.sls": "proxy: {proxytype: deltaproxy, ids: [d1, d2]}",
        "salt/motd/hello.txt": "hello\n",
        ...pillar("d1", { jump_hosts: chain() }),
        ...pillar("d2", { jump_hosts: chain() }),
      },
    });
    await site.startMaster();
    site.spawn("brine-proxy", ["--proxyid", "all"], { env: { SSH_AUTH_SOCK: file("agent") } });
    for (const id of IDS) await site.reaches(id, "up");
  });

  after(async () => {
    agent?.kill();
    await site?.close();
    outer?.close();
    await sandbox?.close();
  });

  it("logs in once to each hop, by agent and by a locked key, with a hashed known_hosts", async () => {
    assert.deepEqual(await site.json("brine", "d?", "cmd.run", "whoami"), { d1: "ops", d2: "ops" });
    assert.doesNotMatch(readFileSync(file("known_hosts"), "utf8"), /127\.0/);
    assert.deepEqual([outer.logins(), ...["inner", ...IDS].map(logins)], [["publickey"], 1, 1, 1]);
  });

  for (const [id, protocol] of [
    ["d1", "SFTP"],
    ["d2", "SCP"],
  ]) {
    it(`copies files and folders both ways by ${protocol}`, async () => {
      const remote = `${id} it's $(id) *.bin`;
      const image = randomBytes(3_000_001);
      writeFileSync(site.path("image"), image);
      utimesSync(site.path("image"), 1e9, 1e9);
      const put = await site.json(
        "brine",
        id,
        "napalm.scp_put",
        site.path("image"),
        remote,
        "preserve_times=True",
      );
      assert.deepEqual(put[id].out, { [site.path("image")]: image.length });
      assert.ok(readFileSync(file(`home-ops/${remote}`)).equals(image));
      mkdirSync(site.path(id));
      await site.call(id, "napalm.scp_get", remote, site.path(id), "preserve_times=True");
      assert.ok(readFileSync(site.path(id, remote)).equals(image));
      assert.equal(statSync(site.path(id, remote)).mtimeMs, 1e12);

      site.write({ "salt/motd/deep/empty": "" });
      const tree = await site.call(id, "napalm.scp_put", "salt://motd", `~/${id}`, "recursive=True");
      assert.deepEqual(tree.out, { "salt://motd/deep/empty": 0, "salt://motd/hello.txt": 6 });
      const back = await site.call(id, "napalm.scp_get", id, site.path("tree-" + id), "recursive=True");
      assert.deepEqual(back.out, {
        [site.path(`tree-${id}/deep/empty`)]: 0,
        [site.path(`tree-${id}/hello.txt`)]: 6,
      });

      assert.match((await site.fails(id, "napalm.scp_get", "gone", site.path(id))).comment, /No such file/);
      assert.match(
        (await site.fails(id, "napalm.scp_put", "salt://motd/hello.txt", "/etc/x")).comment,
        /denied/,
      );
      assert.match(
        (await site.fails(id, "napalm.scp_put", `[salt://motd/hello.txt, ${site.path("image")}]`, remote))
          .comment,
        /folder|directory/,
      );
      assert.deepEqual([outer.logins().length, logins("inner")], [1, 1]);
    });
  }

  it("copies nothing in a dry run", async () => {
    site.write({
      "salt/dry.sls": "{{ raise(salt['napalm.scp_put']('salt://motd/hello.txt', 'dry').comment) }}",
    });
    assert.match(
      String(await site.fails("d1", "state.apply", "dry", "test=True")),
      /no file is copied in a dry run/,
    );
    assert.ok(!existsSync(file("home-ops/dry")));
  });

  it("keeps the session when the chain changes, and takes the next login through ssh_config_file", async () => {
    const config = sandbox.write(
      "ssh_config",
      `Host box\n HostName 127.0.0.1\n ProxyCommand ssh -W %h:%p outer
      Host outer\n HostName 127.0.0.1\n Port ${outer.port}\n User ops\n IdentityFile ${file("held.pub")}\n IdentitiesOnly yes`,
    );
    site.write(pillar("d1", { host: "box", ssh_config_file: config }));
    const before = logins("d1");
    await site.call("d1", "saltutil.refresh_pillar");
    assert.equal(await site.call("d1", "cmd.run", "whoami"), "ops");
    assert.equal(logins("d1"), before);
    await site.call("d1", "proxy.reconnect");
    assert.deepEqual([outer.logins().length, logins("inner"), logins("d1")], [2, 1, before + 1]);
    assert.equal((await site.call("d2", "proxy.status")).connects, 1);
    await site.call("d2", "net.repin_host_key", `jump_host=127.0.0.1:${PORTS.inner}`);
  });
});
