// Salt's deltaproxy beside Brine's. Salt's devices are dummies, since its SSH drivers are packages of their own;
// Brine's are the lab's routers, over SSH.
import { generateKeyPairSync } from "node:crypto";
import { userInfo } from "node:os";
import { SALT_BIN, SaltMaster } from "../real/support/salt.ts";
import { DUMMY, Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { mebibytes, median, milliseconds } from "./support.ts";
import { survey } from "./survey.ts";

const [SIZE, PINGS, PATIENCE_SECONDS] = [100, 3, 1200];
const PKI = "salt-root/pki";

export async function measure() {
  if (!SALT_BIN) {
    console.log("salt: skipped, since SALT_BIN does not name a folder of Salt's commands");
    return [];
  }
  const [brine, salt] = [await survey(SIZE), await surveySalt()];
  const figure = (what, name, more) => ({
    what: `${what} with ${SIZE} packed devices, against Salt`,
    value: salt[name] / brine[name],
    unit: "times as fast",
    target: 30,
    atLeast: true,
    detail: `${(brine[name] / 1000).toFixed(2)} s against ${(salt[name] / 1000).toFixed(1)} s; ${more}`,
  });
  return [
    figure(
      "start",
      "start",
      `PSS ${brine.memory.proxy.toFixed(0)} MiB against ${salt.memory.toFixed(0)} MiB`,
    ),
    figure("test.ping", "ping", `Salt is timed on the ${salt.answered} of its devices that answer`),
  ];
}

async function surveySalt() {
  const ids = Array.from({ length: SIZE }, (_, at) => `r${at + 1}`);
  const site = await Site.create({
    files: {
      "pillar/top.sls": "base: {'r*': [common], pack: [pack]}\n",
      "pillar/common.sls": DUMMY,
      "pillar/pack.sls": `proxy: {proxytype: deltaproxy, ids: [${ids.join(", ")}]}\n`,
    },
  });
  const master = await SaltMaster.create(site, { pki_dir: site.path(PKI, "master") });
  let proxy;
  try {
    site.write({
      ...acceptedKeys(["pack", ...ids]),
      "salt-etc/proxy": JSON.stringify({
        root_dir: site.path("salt-root"),
        pki_dir: site.path(PKI, "proxy"),
        user: userInfo().username,
        master: "127.0.0.1",
        master_port: master.port,
        metaproxy: "deltaproxy",
        enable_fqdns_grains: false,
        log_level: "info",
      }),
    });
    await master.start();
    const start = await milliseconds(async () => {
      proxy = master.spawn("salt-proxy", ["-c", master.config, "--proxyid", "pack"]);
      await until("Salt's proxy", () => /is ready to receive requests/.test(master.log), PATIENCE_SECONDS);
    });
    const memory = mebibytes(proxy.pid);
    // Salt 3006 fails to load some of 100 devices. A wait for those would time its patience, and not its speed.
    const { stdout } = await master.run("salt", "-t", "90", "r*", "test.ping");
    const loaded = stdout.match(/^r\d+(?=:\n {4}True$)/gm) ?? [];
    if (loaded.length === 0) throw new Error(`None of Salt's devices answered.\n${master.log.slice(-3000)}`);
    const times = [];
    for (let run = 0; run < PINGS; run++)
      times.push(await milliseconds(() => master.run("salt", "-t", "90", "-L", loaded.join(), "test.ping")));
    return { start, memory, ping: median(times), answered: loaded.length };
  } finally {
    await proxy?.stop();
    await master.stop();
    await site.close();
  }
}

/** So that Salt's start, like Brine's, includes the making of no key. */
function acceptedKeys(ids) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs1", format: "pem" },
  });
  // A deltaproxy has one key for all its ids.
  return {
    [`${PKI}/proxy/minion.pem`]: privateKey,
    [`${PKI}/proxy/minion.pub`]: publicKey,
    ...Object.fromEntries(ids.map((id) => [`${PKI}/master/minions/${id}`, publicKey])),
  };
}
