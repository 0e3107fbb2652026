// Which layout fits the result of a function or a runner.
import { isMapping } from "../base/values/value.ts";
import { DECLARED_GETTERS } from "../network/getters/declarations.ts";
import type { RowLayout } from "../network/getters/getter.ts";
import type { Call } from "../protocol/job.ts";
import type { FunctionLayout } from "./device-rows.ts";

const COMMANDS = { path: "{command}/*output" };
const MINIONS = { path: "*minion" };
const PLAN = { path: "devices/{minion}" };

const FUNCTIONS = new Map<string, FunctionLayout>([
  ["napalm.compliance_report", { path: "*", verdict: "complies" }],
  ["net.cli", COMMANDS],
  ["net.selftest", { path: "{check}", isSummedUp: true }],
]);
const NAPALM_METHODS = new Map<string, RowLayout>([["cli", COMMANDS]]);
for (const [, { fun, napalm, rows, result }] of DECLARED_GETTERS) {
  const layout = { shape: result, ...rows };
  FUNCTIONS.set(fun, layout);
  for (const [name, method] of Object.entries(napalm)) NAPALM_METHODS.set(name, method.rows ?? layout);
}

const RUNNERS = new Map<string, RowLayout>(
  Object.entries({
    "backup.blame": { path: "*" },
    "backup.changes": { path: "*" },
    "backup.list": { path: "{minion}" },
    "backup.search": { path: "*" },
    "doc.runner": { path: "{runner}/*doc" },
    "drift.check": PLAN,
    "drift.list": PLAN,
    "drift.plan": PLAN,
    "inventory.accept": { path: "sources/{source}" },
    "inventory.list": MINIONS,
    "inventory.refresh": { path: "sources/{source}" },
    "inventory.status": { path: "sources/{source}" },
    "jobs.active": { path: "{jid}" },
    "jobs.list_jobs": { path: "{jid}" },
    "jobs.lookup_jid": { path: "{minion}/*" },
    "key.list": { path: "{state}/*minion" },
    "manage.devices": { path: "{minion}" },
    "manage.down": MINIONS,
    "manage.history": { path: "{minion}/*" },
    "manage.status": { path: "{status}/*minion" },
    "manage.up": MINIONS,
    "mine.age": { path: "{minion}/*age" },
    "net.find": { path: "{section}/*" },
    "net.multi_find": { path: "{pattern}/{section}/*" },
    "net.topology": { path: "links/*" },
    "pillar.diff": { path: "{minion}" },
    "plan.apply": PLAN,
    "plan.create": PLAN,
    "plan.list": { path: "{plan}" },
    "plan.refresh": PLAN,
    "plan.revert": PLAN,
    "plan.show": PLAN,
  }),
);

/** Nothing, if only the result can tell. */
export function functionLayout(call: Call): FunctionLayout | undefined {
  // Their keys are names of fields, whatever stands under them.
  if (/^(grains|pillar|config)\./.test(call.fun)) return { path: "*" };
  if (call.fun !== "napalm.call") return FUNCTIONS.get(call.fun);
  return NAPALM_METHODS.get(argumentOf(call, "method", 0) ?? "");
}

export function runnerLayout(fun: string): RowLayout | undefined {
  return RUNNERS.get(fun);
}

/** An argument that is text, given by its name or at its position. */
export function argumentOf(
  { typed = [], arg = [], kwarg }: Call,
  name: string,
  at: number,
): string | undefined {
  const words = [...typed, ...arg];
  const named = words.find((word) => typeof word === "string" && word.startsWith(`${name}=`));
  if (typeof named === "string") return named.slice(name.length + 1);
  const keywords = [kwarg, ...words.filter((word) => isMapping(word) && word.__kwarg__)].filter(isMapping);
  const positions = words.filter((word) => typeof word === "string" && !/^\w+=/.test(word));
  const value = keywords.find((each) => name in each)?.[name] ?? positions[at];
  return typeof value === "string" ? value : undefined;
}
