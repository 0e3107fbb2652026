// Each fault begins, lasts for as long as `lasting` takes, and is put right.
import type { Random } from "../support/random.ts";
import type { Link } from "./relay.ts";
import { DEVICES } from "./world.ts";
import type { World } from "./world.ts";

export type Fault = (world: World, random: Random, lasting: () => Promise<void>) => Promise<void>;

const kill =
  (name: string): Fault =>
  async (world, _, lasting) => {
    await world.kill(name);
    await lasting();
    world.launch(name);
  };

/** At least one, if there is any. */
function some<T>(items: Iterable<T>, random: Random): T[] {
  const all = random.shuffled([...items]);
  return all.slice(random.below(all.length));
}

const onLinks =
  (harm: (link: Link) => () => void): Fault =>
  async ({ relay }, random, lasting) => {
    const cures = some(relay.links, random).map(harm);
    await lasting();
    for (const cure of cures) cure();
  };

export const FAULTS: Record<string, Fault> = {
  "kill the master": kill("master"),
  "kill a single proxy": kill("single"),
  "kill a packed proxy": kill("pack"),
  "stall links": onLinks((link) => link.stall()),
  "stall links, then cut them": onLinks((link) => (link.stall(), () => link.cut())),
  "cut links at the proxy's end only": onLinks((link) => (link.cutAtProxy(), () => link.cut())),

  async "cut links"({ relay }, random, lasting) {
    relay.isRefusing = true;
    for (const link of some(relay.links, random)) link.cut();
    await lasting();
    relay.isRefusing = false;
  },

  async "drop device sessions"(world, random) {
    for (const id of some(DEVICES, random).slice(0, 4)) {
      world.expectLogin(id);
      world.routers.get(id)!.dropSessions();
    }
  },

  async "fill the store's disk"({ disk }, _, lasting) {
    disk!.fill();
    await lasting();
    await lasting();
    disk!.free();
  },
};
