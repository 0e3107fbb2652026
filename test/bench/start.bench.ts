// A start of many devices, beside the last release on the same routers. ROUTERS sets their number.
import { rmSync } from "node:fs";
import { buildRelease } from "../support/release.ts";
import { Fleet } from "./fleet.ts";
import { asFast } from "./peers.ts";
import { busySeconds } from "./support.ts";

const SIZE = Number(process.env.ROUTERS ?? 10_000);

export async function measure() {
  const release = buildRelease();
  if (!release) return [];
  try {
    return await Fleet.with(SIZE, async (fleet) => {
      const [theirs, ours] = [await starts(fleet, release.dist), await starts(fleet)];
      const shown = ({ first, master, proxy }) =>
        `master ${master.toFixed(1)} s and proxy ${proxy.toFixed(1)} s of CPU, ${(first / 1000).toFixed(1)} s making the keys`;
      const what = `starting ${SIZE} devices, against the last release`;
      return [asFast(what, 2, ours.ms, theirs.ms, `${shown(ours)}; the release: ${shown(theirs)}`)];
    });
  } finally {
    release.remove();
  }
}

/** On an empty `root_dir`, a first start that makes the keys, and then the one that counts. */
async function starts(fleet, dist?) {
  const { site } = fleet;
  await site.proxies.pack?.stop();
  await site.master.stop();
  rmSync(site.root, { recursive: true, force: true });
  site.dist = dist;
  await site.startMaster();
  const first = await fleet.start();
  await site.proxies.pack.stop();
  const before = busySeconds(fleet.pids.master);
  const ms = await fleet.start();
  return { first, ms, master: busySeconds(fleet.pids.master) - before, proxy: busySeconds(fleet.pids.proxy) };
}
