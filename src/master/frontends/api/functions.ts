// Which functions some minions have. Each is asked for a hash, and one of each kind for the signatures.
import { append, getOrCreate } from "../../../base/maps.ts";
import { dumpJson } from "../../../base/values/json.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import { BUILT_IN_CODE } from "../../../builtins.ts";
import type {
  FunctionEffect,
  FunctionList,
  FunctionSignature,
  ListedFunction,
} from "../../../client/results/functions.ts";
import { builtInEffect } from "../../../runtime/effects.ts";
import type { TargetRequest } from "../../services/minions/targeting.ts";
import type { ApiServices, RequestContext } from "./context.ts";

const FUN = "sys.signatures";
const ANSWER_SECONDS = 5;

/** Only what the user may run on every minion that the target matches. With `fun`, only that one. */
export async function functionsOn(
  { master, access }: RequestContext,
  target: TargetRequest,
  fun?: string,
): Promise<FunctionList> {
  await master.peers.ready();
  const { matched } = access.match(target, []);
  const { functions, silent } = await askFunctions(master, matched, fun);
  // The rules' targets are matched once, and not for each function.
  const grants = access.rightsOn(matched).grants.map(({ source, flags, minions = matched }) => ({
    names: new RegExp(source, flags),
    minions,
  }));
  const known = new Map<string, boolean>();
  const mayRun = ({ name }: ListedFunction): boolean => {
    const fitting = grants.filter(({ names }) => names.test(name));
    const key = fitting.map((grant) => grants.indexOf(grant)).join();
    return getOrCreate(
      known,
      key,
      () => new Set(fitting.flatMap(({ minions }) => minions)).size === matched.length,
    );
  };
  return { functions: functions.filter(mayRun), silent };
}

export async function askFunctions(
  { jobs: { waits } }: ApiServices,
  ids: readonly string[],
  fun?: string,
): Promise<FunctionList> {
  const kinds = new Map<string, string[]>();
  for (const [id, answer] of await waits.ask(ids, { fun: FUN, kwarg: { digest: true } }, ANSWER_SECONDS))
    if (answer.success && typeof answer.return === "string") append(kinds, answer.return, id);
  const speakers = [...kinds.values()].map(([first]) => first!);
  const answers = await waits.ask(speakers, { fun: FUN, arg: fun ? [fun] : [] }, ANSWER_SECONDS);
  const [found, heard] = [new Map<string, { listed: ListedFunction; on: string }>(), new Set<string>()];
  for (const alike of kinds.values()) {
    const on = alike[0]!;
    const signatures = answers.get(on)?.return;
    if (!Array.isArray(signatures) || !signatures.every(isSignature)) continue;
    for (const id of alike) heard.add(id);
    for (const signature of signatures as unknown as FunctionSignature[]) {
      if (fun && signature.name !== fun) continue;
      const first = getOrCreate(found, signature.name, () => ({ listed: { ...signature, minions: 0 }, on }));
      const { listed } = first;
      listed.minions += alike.length;
      if (
        listed.effect !== signature.effect ||
        dumpJson(listed.parameters) !== dumpJson(signature.parameters)
      )
        Object.assign(listed, { differs: [first.on, on], effect: "writes" });
    }
  }
  const functions = [...found.values()]
    .map(({ listed }) => listed)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  return { functions, silent: ids.filter((id) => !heard.has(id)) };
}

/** Of the built-in with that name. Any other counts as writing. */
export function effectByName(fun: string): FunctionEffect {
  const [module = "", name = ""] = fun.split(".");
  return builtInEffect(fun, BUILT_IN_CODE.named("modules", module)[0]?.functions.get(name)?.signature);
}

function isSignature(value: Value): boolean {
  if (!isMapping(value) || typeof value.name !== "string" || typeof value.doc !== "string") return false;
  return Array.isArray(value.parameters) && value.parameters.every(isMapping);
}
