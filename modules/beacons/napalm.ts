// Salt's napalm beacon, firing once when a thing begins to match and once when it stops.
import { __grains__, CommandError, entries, isMapping, mapping, messageOf, read, str } from "brine/internal";
import type { Mapping } from "brine/internal";
import { findMatches } from "./_pattern.ts";
import { Branch, MAX_TRANSITIONS, Transitions } from "./_transitions.ts";
import { ask, DAMPING, ownItems, parts, readQuery } from "./_watch.ts";
import type { BeaconQuery } from "./_watch.ts";

interface Rule {
  query: BeaconQuery;
  match: Mapping;
}

/** Characters of output in one poll's events. The master refuses a flood, and a refused transition would be lost. */
const MAX_DATA = 500_000;

export async function validate(config: Mapping[]): Promise<true> {
  for (const { query, match } of readConfig(config).rules) {
    await findMatches(match, null).catch((error: unknown) => {
      throw new CommandError(`under ${query.fun}, ${messageOf(error)}`);
    });
  }
  return true;
}

export async function beacon(config: Mapping[], state: { byRule?: Transitions[] }): Promise<Mapping[]> {
  const { rules, damping } = readConfig(config);
  const byRule = (state.byRule ??= []);
  const events: Mapping[] = [];
  const failures: string[] = [];
  for (const [at, rule] of rules.entries()) {
    try {
      const transitions = (byRule[at] ??= new Transitions(new Branch(), damping));
      events.push(...(await check(rule, transitions, MAX_TRANSITIONS - events.length)));
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  // One rule's failure must not cost another's events; the next quiet poll reports it.
  if (failures.length > 0 && events.length === 0) throw new CommandError(failures.join("; "));
  return events;
}

async function check({ query, match }: Rule, transitions: Transitions, limit: number): Promise<Mapping[]> {
  const { whole, out } = await ask(query);
  const matching = new Map((await findMatches(match, out)).map((path) => [JSON.stringify(path), path]));
  const changes = transitions.next(new Branch(matching), limit);
  const isTooMuch = changes.length > 0 && str(whole).length * changes.length > MAX_DATA;
  const things = isTooMuch && (isMapping(out) || Array.isArray(out)) ? parts(out) : undefined;
  const narrowed = (key = ""): Mapping => {
    const thing = things?.get(key);
    const kept = mapping(thing === undefined ? [] : [[key, thing]]);
    return { result: true, trimmed: true, out: Array.isArray(out) ? Object.values(kept) : kept };
  };
  return changes.map((change) => {
    const path = (change.new ?? change.old) as string[];
    const recovered = change.new === undefined;
    // Neither the os nor the function is in a recovery's tag, so that no glob for Salt's tag takes it in.
    const tag = recovered ? "recovered" : `${str(__grains__.os ?? "unknown")}/${query.fun}`;
    const data = isTooMuch ? narrowed(path[0]) : whole;
    return { tag, ...query, match, data, name: path.at(-1) ?? null, path, recovered };
  });
}

function readConfig(config: Mapping[]): { rules: Rule[]; damping: number } {
  const items = ownItems(config);
  const rules = items
    .filter(([key]) => key !== "damping")
    .map(([fun, written]): Rule => {
      if (!isMapping(written))
        throw new CommandError(`'${fun}' must be a function with a mapping to match its output against`);
      const match = mapping(entries(written).filter(([key]) => key !== "_args" && key !== "_kwargs"));
      return { query: readQuery(fun, written._args, written._kwargs), match };
    });
  if (rules.length === 0) throw new CommandError("it names no function to watch");
  const damping = items.findLast(([key]) => key === "damping")?.[1];
  return { rules, damping: read(DAMPING, damping ?? undefined, "strict", "damping") };
}
