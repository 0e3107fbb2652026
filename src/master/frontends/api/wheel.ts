// The part of Salt's wheel that Brine has: keys.
import { ArgumentError } from "../../../base/errors.ts";
import { own } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { fingerprint } from "../../../link/keys.ts";
import { fn } from "../../../runtime/fn.ts";
import type { ModuleFunction } from "../../../runtime/signature.ts";
import type { KeyChange, KeyEntry, KeyState } from "../../services/keys/keys.ts";
import {
  bySection,
  keysMatching,
  listing,
  masterKey,
  stateNamed,
  stateOfSection,
  STATES,
} from "../../services/keys/listing.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

const no = { type: "boolean", default: false } as const;
const hash_type = { type: "text", default: "sha256", choices: ["sha256"] } as const;
const INCLUDES = {
  accept: { include_rejected: no, include_denied: no },
  reject: { include_accepted: no, include_denied: no },
  delete: {},
} as const;

export function wheelFunctions(master: JobServices): Map<string, ModuleFunction> {
  const matching = async (globs: string[]): Promise<KeyEntry[]> =>
    keysMatching(await master.keys.list(), globs.join(","));

  async function named(sections: Mapping): Promise<KeyEntry[]> {
    const wanted = new Map<KeyState, Set<unknown>>();
    for (const [section, ids] of Object.entries(sections)) {
      const state = stateOfSection(section);
      if (!state || !Array.isArray(ids))
        throw new ArgumentError("'match' must look like {minions_pre: [r1, r2]}");
      wanted.set(state, new Set(ids.map(String)));
    }
    return (await master.keys.list()).filter(({ id, state }) => wanted.get(state)?.has(id));
  }

  /** Gives the keys that were changed, under their new state; deleted ones, under the state that they had. */
  async function change(
    action: KeyChange["action"],
    found: KeyEntry[],
    flags: Record<string, unknown>,
  ): Promise<Mapping> {
    const states = STATES.filter(
      (state) => action === "delete" || state === "pending" || flags[`include_${state}`],
    );
    const keys = found.filter(({ state }) => states.includes(state));
    if (action === "reject" && keys.length === 0 && found.some(({ state }) => state === "accepted"))
      throw new ArgumentError("it matches only accepted keys, which still work; add include_accepted=True");
    const changed = await master.keys.change({ action, keys });
    const state = ({ accept: "accepted", reject: "rejected", delete: undefined } as const)[action];
    return bySection(changed.map((key) => ({ ...key, state: state ?? key.state })));
  }

  const functions: Record<string, ModuleFunction> = {
    list_all: fn({ doc: "Every key's id, by state." }, async () => listing(await master.keys.list())),
    list: fn(
      { doc: "The ids in one state: accepted, pre, rejected, denied or all.", params: { match: "text" } },
      async ({ match }) => {
        if (match !== "all" && !stateNamed(match)) throw new ArgumentError("'match' must name a state");
        return listing(await master.keys.list(), stateNamed(match));
      },
    ),
    name_match: fn({ doc: "The ids that match, by state.", params: { match: "names" } }, async ({ match }) =>
      bySection(await matching(match)),
    ),
    print: fn({ doc: "The public keys that match.", params: { match: "names" } }, async ({ match }) =>
      bySection(await matching(match), (pem) => pem),
    ),
    finger: fn(
      { doc: "The fingerprints of the keys that match.", params: { match: "names", hash_type } },
      async ({ match }) => bySection(await matching(match), fingerprint),
    ),
    finger_master: fn({ doc: "The fingerprint of the master's key.", params: { hash_type } }, async () => ({
      local: { "master.pub": fingerprint(await masterKey(master.config())) },
    })),
  };
  for (const action of ["accept", "reject", "delete"] as const) {
    const doc = `Does '${action}' to the keys that match.`;
    functions[action] = fn(
      { doc, params: { match: "names", ...INCLUDES[action] } },
      async ({ match, ...flags }) => change(action, await matching(match), flags),
    );
    functions[`${action}_dict`] = fn(
      { doc, params: { match: "mapping", ...INCLUDES[action], fingerprints: "mapping?" } },
      async ({ match, fingerprints, ...flags }) => {
        // An id may have been given another key since its fingerprint was read.
        const isAsShown = ({ id, publicKey }: KeyEntry): boolean =>
          !fingerprints || own(fingerprints, id) === fingerprint(publicKey);
        return change(action, (await named(match)).filter(isAsShown), flags);
      },
    );
  }
  return new Map(Object.entries(functions).map(([name, target]) => [`key.${name}`, target]));
}
