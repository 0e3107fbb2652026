// Packed routers, some of them broken, each in one of several ways.
import assert from "node:assert/strict";
import { startRouter } from "../../src/lab/router/index.ts";
import { startGroupExchange } from "./group-exchange.ts";
import { Site } from "./site.ts";
import { until } from "./wait.ts";

export const LOGIN = { username: "admin", password: "shared-s3cr3t" };

export const blockFor = ({ port }, more = {}) => ({
  ...{ proxytype: "cli", platform: "ios", host: "127.0.0.1", port },
  ...(more.credentials ? {} : LOGIN),
  ...more,
});

/** Pillar in which each id has its own `proxy` block, and `pack` lists them all. */
export const packFiles = (blocks) => ({
  "pillar/top.sls": "base: {'*': ['own.{{ grains.id }}']}",
  "pillar/own/pack.sls": JSON.stringify({ proxy: { proxytype: "deltaproxy", ids: Object.keys(blocks) } }),
  ...Object.fromEntries(
    Object.entries(blocks).map(([id, proxy]) => [`pillar/own/${id}.sls`, JSON.stringify({ proxy, me: id })]),
  ),
});

/** What a function returns on each of `ids`, run on all at once. */
export async function callAll(site, ids, fun, ...typed) {
  const returns = {};
  const request = { tgt: ids, tgt_type: "list", calls: [{ fun, typed }], user: "test", timeout: 30 };
  await site.request("publish", request, ({ id, result }) => result && (returns[id] = result.return));
  return returns;
}

/** Waits until each id in `wanted` has the state given for it. */
export function reachAll(site, wanted, seconds) {
  const check = async () => {
    const statuses = await callAll(site, Object.keys(wanted), "proxy.status");
    const behind = Object.keys(wanted).find((id) => statuses[id]?.state !== wanted[id]);
    return behind ? assert.fail(`${behind}: ${JSON.stringify(statuses[behind])}`) : statuses;
  };
  return until("every device's state", check, seconds);
}

/** Each fault, and the state that it leads to. */
const FAULTS = {
  silent: "connecting",
  reset: "down",
  driver: "misconfigured",
  password: "auth_failed",
  pillar: "misconfigured",
  exchange: "down",
  hanging: "connecting",
};

const CODE = {
  "salt/_proxy/hanging.ts": "export const init = () => new Promise(() => {});",
  "salt/_modules/who.ts": `
    import { __grains__, __opts__, __pillar__, __salt__ } from "brine";
    export async function ami() {
      const config = await __salt__["netmiko.send_command"]("show running-config | include hostname");
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 20));
      const names = [__opts__.id, __grains__.hostname, __pillar__.me, config.split(" ").at(-1)];
      await __salt__["event.send"]("who/ami", { names });
      return names.join(" ");
    }`,
  "salt/who.sls": `
    {{ grains.id }} {{ opts.id }} {{ pillar.me }} {{ salt['who.ami']() }}:
      test.succeed_without_changes`,
};

/** One device in `every` is broken, the first among them. */
export async function startMixedPack(count, every, { files = {}, proxy, seconds = 75 } = {}) {
  const ids = Array.from({ length: count }, (_, at) => `sw${at}`);
  const kinds = Object.keys(FAULTS);
  const faultOf = (at) => (at % every === 0 ? kinds[(at / every) % kinds.length] : undefined);
  const exchange = await startGroupExchange();
  const [routers, blocks, states, broken] = [{}, {}, {}, {}];
  for (const [at, id] of ids.entries()) {
    const fault = faultOf(at);
    const handshake = ["silent", "reset"].includes(fault) ? fault : undefined;
    const password = fault === "password" ? "its-own" : LOGIN.password;
    routers[id] = await startRouter({ ...LOGIN, hostname: id, handshake, password });
    const more = { driver: { platform: "isos" }, silent: { connect_timeout: 600 } }[fault];
    blocks[id] = blockFor(fault === "exchange" ? exchange.device.address() : routers[id], more);
    if (fault === "hanging") blocks[id] = { proxytype: "hanging" };
    if (fault === "pillar") files = { ...files, [`pillar/own/${id}.sls`]: "proxy: [" };
    if (fault) broken[fault] ??= id;
    states[id] = FAULTS[fault] ?? "up";
  }
  const site = await Site.create({ files: { ...packFiles(blocks), ...CODE, ...files }, proxy });
  const close = async () => {
    await site.close();
    exchange.device.close();
    await Promise.all(Object.values(routers).map((router) => router.close()));
  };
  try {
    await site.startMaster();
    await site.startProxy("pack", { wait: false });
    const sound = ids.filter((id) => states[id] === "up");
    // The routers first: asking every minion over and over would slow their start.
    await until("every login", () => sound.every((id) => routers[id].logins > 0), seconds);
    const statuses = await reachAll(site, states, seconds);
    return { site, routers, blocks, sound, broken, statuses, exchange, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A state, its template, a module, the device's reply and an event must all name the minion that ran them. */
export async function checkIdentities(site, ids) {
  const events = await site.events("who/ami");
  const returns = await callAll(site, ids, "state.apply", "who");
  for (const id of ids)
    assert.equal(
      Object.values(returns[id])[0].name,
      Array(7).fill(id).join(" "),
      JSON.stringify(returns[id]),
    );
  await until("the events", () => events.length >= ids.length);
  assert.deepEqual(
    events.map(({ data }) => [data.id, ...data.data.names].join()).sort(),
    ids.map((id) => Array(5).fill(id).join()).sort(),
  );
}
