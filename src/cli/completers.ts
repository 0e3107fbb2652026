// What each command offers in completion beyond its flags, mostly by asking the master.
import type { Mapping } from "../base/values/value.ts";
import type { JobResult } from "../protocol/job.ts";
import { loadMasterConfig } from "../settings/master.ts";
import { currentUser } from "./flags/call.ts";
import { targetOf } from "./flags/target.ts";
import { withMaster } from "./master-socket.ts";

/** What a command knows beyond its flags. */
interface Completer {
  /** The candidates for the next positional word, after `args`. */
  args?(args: string[], flags: TypedFlags): Promise<string[]>;
  /** The candidates for the value of the flag with this long name. */
  value?(flag: string, flags: TypedFlags): Promise<string[]>;
}

/** The flags on the line so far, by the names that the command reads them under. */
export type TypedFlags = Record<string, string | true> & { configDir: string };

const ALL_MINIONS = { tgt: "*", tgt_type: "glob" };

function callMaster<T>({ configDir }: TypedFlags, operation: string, body: object): Promise<T> {
  return withMaster(loadMasterConfig(configDir), undefined, (master) => master.call<T>(operation, body));
}

async function runnerResult(flags: TypedFlags, fun: string, ...arg: string[]): Promise<Mapping> {
  const result = await callMaster<JobResult>(flags, "run", { call: { fun, arg }, user: currentUser() });
  return result.success ? (result.return as Mapping) : {};
}

function minionIds(flags: TypedFlags): Promise<string[]> {
  return callMaster(flags, "match", ALL_MINIONS);
}

async function proxyIds(flag: string, flags: TypedFlags): Promise<string[]> {
  return flag === "--proxyid" ? minionIds(flags) : [];
}

export const COMPLETERS: Record<string, Completer> = {
  brine: {
    async args([tgt, fun, ...rest], flags) {
      const target = targetOf(tgt ?? "", flags as { delimiter?: string });
      const wantsFunction = fun === undefined || (fun === "sys.doc" && rest.length === 0);
      if (tgt !== undefined) return wantsFunction ? callMaster(flags, "functions", target) : [];
      if (target.tgt_type === "nodegroup") return Object.keys(loadMasterConfig(flags.configDir).nodegroups);
      return ["glob", "list", "compound"].includes(target.tgt_type) ? minionIds(flags) : [];
    },
  },
  // On the master's machine. Elsewhere the proxy's id is in its config, and only flags are offered.
  "brine-call": {
    value: proxyIds,
    async args([fun], flags) {
      const target =
        typeof flags.proxyid === "string" ? { tgt: [flags.proxyid], tgt_type: "list" } : ALL_MINIONS;
      return fun === undefined ? callMaster(flags, "functions", target) : [];
    },
  },
  "brine-key": {
    async value(flag, flags) {
      if (!["--accept", "--reject", "--delete", "--print", "--finger"].includes(flag)) return [];
      const keys = await callMaster<{ id: string; state: string }[]>(flags, "list-keys", {});
      return keys.filter(({ state }) => flag !== "--accept" || state !== "accepted").map(({ id }) => id);
    },
  },
  "brine-lab": { args: async (args) => (args.length === 0 ? ["tour", "up"] : []) },
  "brine-master": {},
  "brine-proxy": { value: proxyIds },
  "brine-run": {
    async args([fun, ...rest], flags) {
      const docs = await runnerResult(flags, "doc.runner", fun ?? "");
      if (fun === undefined) return Object.keys(docs);
      // Its documentation begins with its signature.
      const first = /^[^(]+\((tgt|minion|id)\b/.exec(String(docs[fun]))?.[1];
      if (rest.length > 0 || !first) return [];
      const takesPlan = first === "id" && fun.startsWith("plan.");
      return takesPlan ? Object.keys(await runnerResult(flags, "plan.list")) : minionIds(flags);
    },
  },
};
