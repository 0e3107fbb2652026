// Polls any function, and fires once for each thing in its answer that changes.
import {
  CommandError,
  convert,
  either,
  exact,
  globMatch,
  isMapping,
  many,
  object,
  read,
} from "brine/internal";
import type { Infer, Mapping, Value } from "brine/internal";
import { Branch, Transitions } from "./_transitions.ts";
import type { Tree } from "./_transitions.ts";
import { ask, DAMPING, ownItems, parts, readQuery } from "./_watch.ts";
import type { BeaconQuery } from "./_watch.ts";

const globs = many(convert(either(["text", "boolean"]), String));
const SETTINGS = object({
  function: exact("text"),
  args: "any?",
  kwargs: "any?",
  select: globs,
  ignore: globs,
  damping: exact(DAMPING),
});
type Settings = Infer<typeof SETTINGS> & { query: BeaconQuery };

export function validate(config: Mapping[]): true {
  readConfig(config);
  return true;
}

export async function beacon(config: Mapping[], state: { transitions?: Transitions }): Promise<Mapping[]> {
  const settings = readConfig(config);
  const { query, damping, select } = settings;
  const { out } = await ask(query);
  const data = selected(out, [], select.length === 0, settings);
  if (!state.transitions) {
    state.transitions = new Transitions(data, damping);
    if (select.length > 0 && isEmpty(data))
      throw new CommandError(`'select' matches nothing in the first answer of ${query.fun}`);
    return [];
  }
  return state.transitions.next(data).map((change) => ({
    tag: query.fun,
    fun: query.fun,
    change: change.old === undefined ? "added" : change.new === undefined ? "removed" : "changed",
    path: change.path,
    old: change.old ?? null,
    new: change.new ?? null,
  }));
}

function readConfig(config: Mapping[]): Settings {
  const items = ownItems(config);
  const repeated = items.find(([key], at) => items.findIndex(([other]) => other === key) < at);
  if (repeated) throw new CommandError(`'${repeated[0]}' is given twice; use one beacon for each function`);
  const given = read(SETTINGS, Object.fromEntries(items));
  return { ...given, query: readQuery(given.function, given.args, given.kwargs) };
}

/** What `select` and `ignore` leave of a value. */
function selected(value: Value, path: string[], isSelected: boolean, settings: Settings): Tree {
  const isTable = Array.isArray(value) && value.every(isMapping);
  if (!isMapping(value) && !isTable) return isSelected ? value : new Branch();
  const branch = new Branch(new Map(), isTable);
  for (const [key, part] of parts(value)) {
    const inner = [...path, key];
    const fits = (glob: string): boolean => globMatch(glob, key) || globMatch(glob, inner.join(":"));
    if (settings.ignore.some(fits)) continue;
    const isWanted = isSelected || settings.select.some(fits);
    const tree = selected(part, inner, isWanted, settings);
    if (isWanted || !isEmpty(tree)) branch.parts.set(key, tree);
  }
  return branch;
}

function isEmpty(tree: Tree): boolean {
  return tree instanceof Branch && tree.parts.size === 0;
}
