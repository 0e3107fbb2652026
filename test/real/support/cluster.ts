// Several masters, each in a folder of its own as on a machine of its own.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Site } from "../../support/site.ts";
import { until } from "../../support/wait.ts";

/** Changes the config `etc/master` or `etc/proxy` of a site. */
export function configure(site, name, settings) {
  const config = JSON.parse(readFileSync(site.path("etc", name), "utf8"));
  site.write({ [`etc/${name}`]: JSON.stringify({ ...config, ...settings }, null, 1) });
}

/**
 * A site for each item of `clusters`, which is its `cluster` setting. The proxies of each try its master first, and
 * then the others. Nothing is started.
 */
export async function createMasters(clusters, options = {}) {
  const sites = [];
  for (const [at, cluster] of clusters.entries()) {
    const master = { ...options.master, cluster: { name: `m${at + 1}`, ...cluster } };
    sites.push(await Site.create({ ...options, master }));
  }
  const addresses = sites.map(({ port }) => `127.0.0.1:${port}`);
  for (const [at, site] of sites.entries())
    configure(site, "proxy", { master: [...addresses.slice(at), ...addresses.slice(0, at)] });
  return sites;
}

export async function statusOn(site) {
  return (await site.runner("cluster.status", "minions=True")).return;
}

/** Each minion's result, or the kind of its silence. */
export async function outcomes(site, tgt, fun, typed = [], { timeout = 5, onJid } = {}) {
  const found = {};
  const request = { tgt, tgt_type: Array.isArray(tgt) ? "list" : "glob", calls: [{ fun, typed }] };
  await site.request("publish", { ...request, user: "test", timeout }, (item) => {
    if (item.jid) onJid?.(item.jid);
    else found[item.id] = item.result ?? item.silence;
  });
  return found;
}

export function allAnswer(site, ids, seconds = 60) {
  const ask = async () => assert.deepEqual((await site.runner("manage.down", "timeout=1")).return, []);
  const known = async () =>
    assert.deepEqual(await site.request("match", { tgt: ids, tgt_type: "list" }), ids.toSorted());
  return until(
    "every minion to answer",
    () =>
      known()
        .then(ask)
        .then(() => true),
    seconds,
  );
}
