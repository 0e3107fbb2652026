// The change between two configs, beside hier_config. Both read and parse the two files each time. hier_config gives the
// diff and the commands. Brine gives those and the undo, masked, as a job that goes through the master to a proxy and back.
import assert from "node:assert/strict";
import { Site } from "../support/site.ts";
import { configOf, SHAPES } from "./configs.ts";
import { asFast, Peer } from "./peers.ts";
import { busySeconds, median, milliseconds } from "./support.ts";

const LINES = 20_000;
const RUNS = 7;
/** One part in so many is edited. */
const CHANGES = { few: 499, many: 3 };

/** The commands must have each new line, whatever number they give an entry. */
function check(commands: string[], running: string, intended: string) {
  const bare = (line) => line.trim().replace(/^\d+ /, "");
  const [old, typed] = [running.split("\n"), commands].map((lines) => new Set(lines.map(bare)));
  const added = intended.split("\n").filter((line) => !old.has(bare(line)));
  assert.ok(added.length > 0);
  assert.deepEqual(
    added.filter((line) => !typed.has(bare(line))),
    [],
  );
}

export async function measure() {
  const start = Peer.find("hier_config", ["hier_config"], "HIER_CONFIG");
  if (!start) return [];
  const [site, peer, figures] = [await Site.start(), start(), []];
  const paths = [site.path("running.cfg"), site.path("intended.cfg")];
  const compare = () => site.call("r1", "netconfig.compare", ...paths, "platform=ios");
  const { pid } = site.proxies.r1.child;
  /** Each in a new process. */
  const whole = async () => {
    const args = ["--local", "netconfig.compare", ...paths, "platform=ios"];
    const ours = await milliseconds(async () =>
      assert.equal((await site.run("brine-call", ...args)).code, 0),
    );
    const once = start();
    const theirs = await milliseconds(() => once.ask(paths));
    await once.stop();
    return `the whole command takes ${ours.toFixed(0)} ms, and the whole script ${theirs.toFixed(0)} ms`;
  };
  try {
    // Both are warmed on smaller configs, as a proxy that has been running for a while is.
    for (const shape of Object.values(SHAPES))
      for (const every of Object.values(CHANGES)) {
        site.write({ "running.cfg": configOf(shape, 4000), "intended.cfg": configOf(shape, 4000, every) });
        await compare();
        await peer.ask(paths);
      }
    for (const [name, shape] of Object.entries(SHAPES))
      for (const [amount, every] of Object.entries(CHANGES)) {
        const [running, intended] = [configOf(shape, LINES), configOf(shape, LINES, every)];
        site.write({ "running.cfg": running, "intended.cfg": intended });
        check((await compare()).commands, running, intended);
        check((await peer.ask(paths)).commands, running, intended);
        const [ours, theirs, busy] = [[], [], busySeconds(pid)];
        for (let run = 0; run < RUNS; run++) {
          ours.push(await milliseconds(compare));
          theirs.push(await peer.ask(paths));
        }
        const what = `20,000 lines of ${name}, with ${amount} changes`;
        const cpu = `${((1000 * (busySeconds(pid) - busy)) / RUNS).toFixed(0)} ms of the proxy's CPU`;
        const [withDiff, without] = ["ms", "forCommands"].map((key) =>
          median(theirs.map((each) => each[key])),
        );
        const details = [`${(without / median(ours)).toFixed(2)} against its commands alone`, cpu];
        if (amount === "few") details.push(await whole());
        figures.push(asFast(what, 2, median(ours), withDiff, details.join("; ")));
      }
    return figures;
  } finally {
    await peer.stop();
    await site.close();
  }
}
