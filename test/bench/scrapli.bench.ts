// Brine beside scrapli on asyncssh, on the same routers, with bare ssh2 as the floor. ROUTERS sets their number.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Fleet } from "./fleet.ts";
import { asFast, Peer } from "./peers.ts";
import { busySeconds, mebibytes, median, milliseconds } from "./support.ts";

const SIZE = Number(process.env.ROUTERS ?? 1000);
const [STARTS, ROUNDS, IDLE_SECONDS] = [3, 21, 20];

export async function measure() {
  const startScrapli = Peer.find("scrapli", ["scrapli", "asyncssh"], "SCRAPLI");
  if (!startScrapli) return [];
  return Fleet.with(SIZE, async (fleet) => {
    const starters = { scrapli: startScrapli, ssh2: Peer.bareSsh2 };
    const peers = {};
    const stopPeers = () => Promise.all(Object.values(peers).map((peer) => peer.stop()));
    const roundOf = async (peer) => {
      const { ms, right } = await peer.ask(Object.values(fleet.routers));
      assert.equal(right, SIZE);
      return ms;
    };
    const [starts, rounds] = [0, 1].map(() => ({ ours: [], scrapli: [], ssh2: [] }));
    try {
      const firstStart = await fleet.start();
      while (starts.ours.length < STARTS) {
        await Promise.all([stopPeers(), fleet.site.proxies.pack.stop()]);
        // All begin with new processes.
        await fleet.site.master.stop();
        await fleet.site.startMaster();
        for (const [name, start] of Object.entries(starters))
          starts[name].push(await milliseconds(() => roundOf((peers[name] = start()))));
        starts.ours.push((await fleet.launch()) + (await fleet.showVersion()));
      }
      const pids = { ...fleet.pids, scrapli: peers.scrapli.child.pid, ssh2: peers.ssh2.child.pid };
      const each = (read) => Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, read(pid)]));
      const started = each(busySeconds);
      while (rounds.ours.length < ROUNDS) {
        for (const [name, peer] of Object.entries(peers)) rounds[name].push(await roundOf(peer));
        rounds.ours.push(await fleet.showVersion());
      }
      const [after, busy] = [each(busySeconds), each(mebibytes)];
      await pause(IDLE_SECONDS * 1000);
      const idle = each(mebibytes);
      const list = (valueOf, digits, unit) =>
        Object.keys(pids)
          .map((name) => `${name} ${valueOf(name).toFixed(digits)} ${unit}`)
          .join(", ");
      const ratio = (what, target, { ours, scrapli, ssh2 }, more) =>
        asFast(
          `${what}, ${SIZE} routers`,
          target,
          median(ours),
          median(scrapli),
          `bare ssh2 takes ${median(ssh2).toFixed(0)} ms; ${more}`,
        );
      return [
        ratio(
          "`show version` on kept sessions, the whole command",
          2,
          rounds,
          `CPU a round: ${list((name) => (after[name] - started[name]) / ROUNDS, 2, "s")}`,
        ),
        ratio(
          "from start to the first answer",
          1.5,
          starts,
          `CPU: ${list((name) => started[name], 1, "s")}; making the keys, a start takes ${(firstStart / 1000).toFixed(1)} s`,
        ),
        {
          what: `PSS of master and proxy against scrapli's, ${SIZE} routers`,
          value: (idle.master + idle.proxy) / idle.scrapli,
          unit: "times",
          target: 0.66,
          detail: `after ${IDLE_SECONDS} s idle: ${list((name) => idle[name], 0, "MiB")}; just after the rounds: ${list((name) => busy[name], 0, "MiB")}`,
        },
      ];
    } finally {
      await stopPeers();
    }
  });
}
