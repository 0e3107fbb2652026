// Which minions a target means.
import { listSome } from "../../../base/list-some.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { trackReads } from "../../../base/values/track-reads.ts";
import { needOf } from "../../../protocol/function-needs.ts";
import { compileTarget } from "../../../target/index.ts";
import type { TargetType } from "../../../target/index.ts";
import type { Keys } from "../keys/keys.ts";
import type { Minions } from "./minions.ts";
import type { Condition, Call } from "../../../protocol/job.ts";

export interface TargetRequest {
  tgt: string | string[];
  tgt_type: TargetType;
  delimiter?: string;
  /** With a list of ids that a target on grains or pillar gave: that target. */
  condition?: Condition;
  /** Takes a minion whose grains or pillar are not known at present as it last was. */
  asLastKnown?: boolean;
  /** What is to be run there, if anything. */
  calls?: readonly Call[];
}

export interface TargetMatch {
  matched: string[];
  /** The listed ids that have no accepted key. */
  unknown: string[];
  /** Those whose grains or pillar, which would decide it, are not known yet. */
  undecided: string[];
  /** For the job, so that each minion can tell whether it still matches. */
  condition?: Condition;
}

export function matchTarget(
  { keys, minions }: { keys: Keys; minions: Minions },
  nodegroups: Readonly<Mapping>,
  request: TargetRequest,
  exactPillar = false,
): TargetMatch {
  const { tgt, tgt_type, delimiter, calls = [] } = request;
  const target = compileTarget(tgt, tgt_type, { nodegroups, delimiter, exactPillar });
  // A reaction in each of thousands of minions must not walk the whole fleet each time.
  const isOneId = tgt_type === "glob" && typeof tgt === "string" && !/[*?[]/.test(tgt);
  const listed = new Set(target.listed);
  const named = isOneId ? [tgt] : tgt_type === "list" ? [...listed] : undefined;
  const isMeant = (id: string): boolean => listed.has(id) || isInService(minions, id, calls);
  const ids = named?.filter((id) => keys.isAccepted(id)) ?? keys.accepted().filter(isMeant);
  const found = target.sort(ids.map((id) => minions.candidate(id, request.asLastKnown)));
  const { condition: given } = request;
  const unsure = new Set(
    given && compileTarget(given.tgt, given.tgt_type as TargetType, given).sort(found.matched).undecided,
  );
  return {
    matched: found.matched.flatMap((each) => (unsure.has(each) ? [] : each.id)).sort(),
    unknown: [...listed].filter((id) => !keys.isAccepted(id)),
    undecided: [...found.undecided, ...unsure].map(({ id }) => id).sort(),
    condition:
      given ?? (target.usesGrains || target.usesPillar ? conditionOf(request, nodegroups) : undefined),
  };
}

/** Whether a pattern means it. A control minion has no device, so a pattern means it only for what needs none. */
function isInService(minions: Minions, id: string, calls: readonly Pick<Call, "fun">[]): boolean {
  if (minions.isRetired(id)) return false;
  return !isControl(minions, id) || calls.every(({ fun }) => fun === "test.ping" || needOf(fun) !== "device");
}

/** Whether it is the control minion of a deltaproxy or a fleet. */
export function isControl(minions: Minions, id: string): boolean {
  const facts = minions.factsOf(id);
  return (
    facts?.isControl ?? (isMapping(facts?.pillar.proxy) && facts.pillar.proxy.proxytype === "deltaproxy")
  );
}

/** A minion is told only of the node groups that the target leads to. */
function conditionOf({ tgt, tgt_type, delimiter }: TargetRequest, nodegroups: Readonly<Mapping>): Condition {
  const used: Mapping = {};
  const recorded = trackReads(nodegroups, (name) => void (used[name] = nodegroups[name] ?? null));
  compileTarget(tgt, tgt_type, { nodegroups: recorded, delimiter });
  return { tgt, tgt_type, nodegroups: used, ...(delimiter !== undefined && { delimiter }) };
}

/** For a runner that reports on minions: a line that names those which it had to leave out. */
export function describeUndecided(ids: readonly string[]): string | undefined {
  if (ids.length === 0) return undefined;
  return `Left out, since the grains or pillar that the target asks for are not known yet: ${listSome(ids)}.`;
}
