// Brine beside scrapli on asyncssh, on the same routers. ROUTERS sets their number.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Fleet } from "./fleet.ts";
import { asFast, Peer } from "./peers.ts";
import { busySeconds, mebibytes, median, milliseconds } from "./support.ts";

const SIZE = Number(process.env.ROUTERS ?? 1000);
const [STARTS, ROUNDS, IDLE_SECONDS] = [3, 9, 20];

export async function measure() {
  const startPeer = Peer.find("scrapli", ["scrapli", "asyncssh"], "SCRAPLI");
  if (!startPeer) return [];
  return Fleet.with(SIZE, async (fleet) => {
    let peer;
    const peerRound = async () => {
      const { ms, right } = await peer.ask(Object.values(fleet.routers));
      assert.equal(right, SIZE);
      return ms;
    };
    const [starts, rounds] = [0, 1].map(() => ({ ours: [], theirs: [] }));
    try {
      const firstStart = await fleet.start();
      while (starts.ours.length < STARTS) {
        await Promise.all([peer?.stop(), fleet.site.proxies.pack.stop()]);
        // Both sides begin with new processes.
        await fleet.site.master.stop();
        await fleet.site.startMaster();
        starts.theirs.push(await milliseconds(() => ((peer = startPeer()), peerRound())));
        starts.ours.push((await fleet.start()) + (await fleet.showVersion()));
      }
      const pids = { ...fleet.pids, scrapli: peer.child.pid };
      const each = (read) => Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, read(pid)]));
      const before = each(busySeconds);
      while (rounds.ours.length < ROUNDS) {
        rounds.theirs.push(await peerRound());
        rounds.ours.push(await fleet.showVersion());
      }
      const [after, busy] = [each(busySeconds), each(mebibytes)];
      await pause(IDLE_SECONDS * 1000);
      const idle = each(mebibytes);
      const cpu = Object.keys(pids).map(
        (name) => `${name} ${((after[name] - before[name]) / ROUNDS).toFixed(2)} s`,
      );
      const sizes = (of) => Object.keys(pids).map((name) => `${name} ${of[name].toFixed(0)} MiB`);
      const ratio = (what, target, { ours, theirs }, more) =>
        asFast(`${what}, ${SIZE} routers`, target, median(ours), median(theirs), more);
      return [
        ratio(
          "`show version` on kept sessions, the whole command",
          2,
          rounds,
          `CPU a round: ${cpu.join(", ")}`,
        ),
        ratio(
          "from start to the first answer",
          1.5,
          starts,
          `making the keys, a start takes ${(firstStart / 1000).toFixed(1)} s`,
        ),
        {
          what: `PSS of master and proxy against scrapli's, ${SIZE} routers`,
          value: (idle.master + idle.proxy) / idle.scrapli,
          unit: "times",
          target: 0.66,
          detail: `after ${IDLE_SECONDS} s idle: ${sizes(idle).join(", ")}; just after the rounds: ${sizes(busy).join(", ")}`,
        },
      ];
    } finally {
      await peer?.stop();
    }
  });
}
