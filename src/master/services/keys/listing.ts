// Keys as salt-key and Salt's wheel name and group them.
import { join } from "node:path";
import { compileGlob } from "../../../base/glob.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { loadPrivateKey, publicPem } from "../../../link/keys.ts";
import type { KeyEntry, KeyState } from "./keys.ts";

const SECTIONS: Record<KeyState, string> = {
  accepted: "minions",
  pending: "minions_pre",
  rejected: "minions_rejected",
  denied: "minions_denied",
};
export const STATES = Object.keys(SECTIONS) as KeyState[];
const STATE_NAMES: Record<string, KeyState> = {
  acc: "accepted",
  pre: "pending",
  pending: "pending",
  un: "pending",
  rej: "rejected",
  den: "denied",
};

export function stateNamed(name: string): KeyState | undefined {
  return Object.entries(STATE_NAMES).find(([prefix]) => name.startsWith(prefix))?.[1];
}

export function stateOfSection(section: string): KeyState | undefined {
  return STATES.find((state) => SECTIONS[state] === section);
}

/** `globs` may have commas between them. */
export function keysMatching(keys: KeyEntry[], globs: string): KeyEntry[] {
  const tests = globs.split(",").map((each) => compileGlob(each));
  return keys.filter(({ id }) => tests.some((fits) => fits(id)));
}

/** The ids in one state or in all, with empty sections too. */
export function listing(keys: KeyEntry[], only?: KeyState): Mapping {
  const empty = Object.fromEntries((only ? [only] : STATES).map((state) => [SECTIONS[state], []]));
  return { ...empty, ...bySection(keys.filter(({ state }) => !only || state === only)) };
}

/** The ids in each state that has any; with `shown`, each with what it gives for the key. */
export function bySection(keys: KeyEntry[], shown?: (pem: string) => string): Mapping {
  const sections: Mapping = {};
  for (const state of STATES) {
    const group = keys.filter((key) => key.state === state);
    if (group.length === 0) continue;
    sections[SECTIONS[state]] = shown
      ? mapping(group.map(({ id, publicKey }) => [id, shown(publicKey)]))
      : group.map(({ id }) => id);
  }
  return sections;
}

export async function masterKey({ root_dir }: { root_dir: string }): Promise<string> {
  return publicPem(await loadPrivateKey(join(root_dir, "pki", "master", "master.pem")));
}
