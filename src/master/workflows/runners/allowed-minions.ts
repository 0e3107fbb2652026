// A runner's target, for a user who may not run everything everywhere.
import { CommandError, DeniedError } from "../../../base/errors.ts";
import { compileTarget } from "../../../target/index.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import type { TargetMatch, TargetRequest } from "../../services/minions/targeting.ts";
import type { Run } from "./runner.ts";

/** The minions that a target matches for `fun`. With `limits`, only those on which the user may run it. */
export function matchAllowed(
  { config, jobs, keys }: Pick<JobServices, "config" | "jobs" | "keys">,
  target: TargetRequest,
  fun: string,
  limits: Run["limits"],
): TargetMatch {
  limits?.checkTarget(target);
  const match = jobs.match({ ...target, calls: [{ fun }] });
  if (!limits) return match;
  const isOwn = (id: string): boolean => limits.user.mayRunOn(id, fun);
  // The ids in a node group are not their words.
  const nodegroups = Object.fromEntries(Object.keys(config().nodegroups).map((name) => [name, "*"]));
  const { listed } = compileTarget(target.tgt, target.tgt_type, { nodegroups });
  // One that is listed and is not theirs must look like one that does not exist.
  const unknown = listed.filter((id) => !keys.isAccepted(id) || !isOwn(id));
  return {
    ...match,
    matched: match.matched.filter(isOwn),
    undecided: match.undecided.filter(isOwn),
    unknown,
  };
}

/** For a target that matches nothing. A user who may run `fun` nowhere lacks a rule, whatever the target. */
export function noMatch(
  { keys }: Pick<JobServices, "keys">,
  fun: string,
  limits: Run["limits"],
): CommandError {
  if (!limits) return new CommandError("no minion matches the target");
  const hasAny = keys.accepted().some((id) => limits.user.mayRunOn(id, fun));
  const message = `no minion matches the target, of those on which ${limits.user.user} may run ${fun}`;
  return new (hasAny ? CommandError : DeniedError)(message);
}
