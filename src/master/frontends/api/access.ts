// What one user may do and see. Whatever no rule allows is denied.
import type { MatchedMinions } from "../../../client/results/match.ts";
import { argumentsOf } from "../../../protocol/job.ts";
import type { Call } from "../../../protocol/job.ts";
import type { Grant, Rights } from "../../../protocol/rights.ts";
import { LimitedUser } from "../../../runtime/limited-user.ts";
import { EVERYTHING } from "../../../settings/api-rules.ts";
import type { AccessRule, Realm } from "../../../settings/api-rules.ts";
import { compileTarget } from "../../../target/index.ts";
import type { Target } from "../../../target/index.ts";
import type { JobRequest, JobServices } from "../../services/jobs/jobs.ts";
import type { TargetRequest } from "../../services/minions/targeting.ts";
import type { JobRecord } from "../../store/job-store.ts";
import type { Store } from "../../store/store.ts";
import type { Run } from "../../workflows/runners/runner.ts";
import { directoryUsers } from "./directory-users.ts";
import { forbidden } from "./http-error.ts";
import { directoryOf, principalOf } from "./sessions.ts";
import type { Principal } from "./sessions.ts";

/**
 * `test.*` reads as harmless, yet one of these calls any function and the other shows pillar. A rule must name them.
 * It must also name the runners that export and replace the master's keys.
 */
const BY_NAME_ONLY = new Set(["test.cross_test", "test.get_opts", "store.export", "store.import"]);

const NEEDS_RIGHTS_ON_DEVICES = /^(?:plan\.|drift\.|net\.topology$)/;

const isByName = ({ pattern }: AccessRule, fun: string): boolean => pattern.replaceAll("\\", "") === fun;

export class Access {
  readonly user: string;
  private readonly rules: AccessRule[];

  constructor(
    private readonly master: JobServices,
    { user, rules }: Principal,
  ) {
    [this.user, this.rules] = [user, rules];
  }

  mayOnMaster(realm: Exclude<Realm, "minion">, fun: string): boolean {
    return this.granting(realm, fun).length > 0;
  }

  /** `fun` may be EVERYTHING, which asks for a rule that allows every function. */
  mayRun(fun: string, ids: readonly string[]): boolean {
    return this.mayRunAnywhere(fun) || this.covered(this.granting("minion", fun), ids).length === ids.length;
  }

  /** Those of `ids` on which the user may run one of `funs` or, without them, anything at all. */
  ownAmong(ids: readonly string[], funs?: readonly string[]): string[] {
    return this.covered(funs?.flatMap((fun) => this.granting("minion", fun)) ?? this.rulesIn("minion"), ids);
  }

  /** Whether it is their own job, and one that they may still run. */
  owns({ user, calls, minions }: JobRecord): boolean {
    return user === this.user && calls.every(({ fun }) => this.mayRun(fun, minions));
  }

  /**
   * The target to send a job to, if all of `funs` are allowed on each minion that it matches. It is matched among the
   * minions that the user has a rule for, so no answer depends on another minion, or on whether there is one.
   */
  restrictTarget(request: TargetRequest, funs: readonly string[]): TargetRequest {
    const { tgt, tgt_type, delimiter } = request;
    const { nodegroups } = this.master.config();
    const written = this.checkWritten(request);
    if (funs.every((fun) => this.mayRunAnywhere(fun))) {
      compileTarget(tgt, tgt_type, { delimiter, nodegroups });
      return request;
    }
    const known = new Set(this.known());
    const calls = funs.map((fun) => ({ fun }));
    const { matched, undecided, condition } = this.master.jobs.match({ ...request, calls });
    // One that is undecided is named as such, if the user may run all this there.
    const open = undecided.filter((id) => known.has(id) && funs.every((fun) => this.mayRun(fun, [id])));
    const ids = [...matched.filter((id) => known.has(id)), ...open].sort();
    const isAllowed =
      ids.length > 0 &&
      written.listed.every((id) => known.has(id)) &&
      funs.every((fun) => this.mayRun(fun, ids));
    if (!isAllowed) {
      const names = funs.map((fun) => (fun === EVERYTHING ? "a choice of executors" : fun)).join(", ");
      throw forbidden(
        `${this.user} may not run ${names} on that target, or it matches none of their minions`,
      );
    }
    // By id from here on, so that a grain or a key that changes meanwhile cannot widen it.
    return tgt_type === "glob" && tgt === ids[0] && !/[*?[]/.test(tgt ?? "")
      ? request
      : { tgt: ids, tgt_type: "list", delimiter, condition };
  }

  /** What `restrictTarget` would decide by. Like it, this tells nothing of a minion that is not the user's. */
  match(request: TargetRequest, funs: readonly string[]): MatchedMinions {
    const written = this.checkWritten(request);
    const known = new Set(this.known());
    // With no function a pattern means devices, as it does for a getter, and so no control minion.
    const calls = (funs.length > 0 ? funs : ["net.facts"]).map((fun) => ({ fun }));
    const found = this.master.jobs.match({ ...request, calls });
    const matched = found.matched.filter((id) => known.has(id));
    const allowed = funs.map((fun) => new Set(this.covered(this.granting("minion", fun), matched)));
    const hasAll = this.rulesIn("minion").some(({ target }) => !target);
    return {
      matched,
      undecided: found.undecided.filter((id) => known.has(id)),
      unknown: (hasAll ? found.unknown : written.listed.filter((id) => !known.has(id))).sort(),
      forbidden: matched.filter((id) => !allowed.every((ids) => ids.has(id))),
    };
  }

  /** What their jobs carry. Nothing if they may run everything on every minion. */
  get rights(): Rights | undefined {
    return this.mayRunAnywhere(EVERYTHING) ? undefined : this.rightsOn(this.master.keys.accepted());
  }

  rightsOn(accepted: readonly string[]): Rights {
    const ids = new Map<Target, string[]>();
    const grants = this.rulesIn("minion").map((rule): Grant => {
      const { pattern, regex, target } = rule;
      const barred = [...BY_NAME_ONLY].filter((fun) => pattern !== EVERYTHING && !isByName(rule, fun));
      const source = barred.map((fun) => `(?!${fun.replace(".", "\\.")}$)`).join("") + regex.source;
      if (target && !ids.has(target)) ids.set(target, this.filter(target, accepted));
      return { source, flags: regex.flags, ...(target && { minions: ids.get(target) }) };
    });
    return { user: this.user, grants };
  }

  /** What a runner of theirs is held to. Nothing if they have every runner, which amounts to control of the master. */
  async limitsOf(call: Call): Promise<Run["limits"]> {
    // `@jobs` has the same pattern, and fits only the names in its module.
    const hasAll = this.rulesIn("runner").some(({ pattern, fits }) => pattern === EVERYTHING && fits(""));
    if (hasAll && !NEEDS_RIGHTS_ON_DEVICES.test(call.fun)) return undefined;
    const user = await new LimitedUser(
      this.user,
      [],
      (fun) => this.mayOnMaster("runner", fun),
      (id, fun) => this.mayRun(fun, [id]),
    ).addCalls([call]);
    const restrict = (request: JobRequest): JobRequest => {
      const named = request.calls.map(({ fun }) => fun).filter((fun) => user.named(fun));
      const target = named.length > 0 ? this.restrictTarget(request, named) : {};
      const words = user.wordsIn(request.calls.map((each) => [each.fun, ...argumentsOf(each)]));
      const { rights } = this;
      return { ...request, ...target, ...(rights && { rights: { ...rights, words } }) };
    };
    const checkTarget = (target: TargetRequest): void => void this.restrictTarget(target, []);
    return { user, restrict, checkTarget, isLimitedOnMinions: !this.mayRunAnywhere(EVERYTHING) };
  }

  /** Whoever can match on pillar can read it, a letter at a time. */
  checkReadsPillar(what: string): void {
    if (this.mayRun("pillar.items", this.known())) return;
    throw forbidden(`${what} needs the right to run pillar.items; a node group may use pillar without it`);
  }

  /** What a node group holds is the operator's text: only what the user wrote needs their rights. */
  private checkWritten({ tgt, tgt_type, delimiter }: TargetRequest): Target {
    const blank = Object.fromEntries(Object.keys(this.master.config().nodegroups).map((name) => [name, "*"]));
    const written = compileTarget(tgt, tgt_type, { delimiter, nodegroups: blank });
    if (written.usesPillar) this.checkReadsPillar("a target that matches on pillar");
    return written;
  }

  /** The accepted minions on which the user may run anything at all. */
  private known(): string[] {
    return this.ownAmong(this.master.keys.accepted());
  }

  private mayRunAnywhere(fun: string): boolean {
    return this.granting("minion", fun).some(({ target }) => !target);
  }

  private granting(realm: Realm, fun: string): AccessRule[] {
    const fits = (rule: AccessRule): boolean => {
      if (rule.pattern === EVERYTHING && realm === "minion") return true;
      if (fun === EVERYTHING) return false;
      return BY_NAME_ONLY.has(fun) ? isByName(rule, fun) : rule.fits(fun);
    };
    return this.rulesIn(realm).filter(fits);
  }

  private rulesIn(realm: Realm): AccessRule[] {
    return this.rules.filter((rule) => rule.realm === realm);
  }

  private covered(rules: AccessRule[], ids: readonly string[]): string[] {
    if (rules.some(({ target }) => !target)) return [...ids];
    const targets = [...new Set(rules.map(({ target }) => target))];
    const found = new Set(targets.flatMap((target) => (target ? this.filter(target, ids) : ids)));
    return ids.filter((id) => found.has(id));
  }

  private filter(target: Target, ids: readonly string[]): string[] {
    return target.filter(ids.map((id) => this.master.minions.candidate(id))).map(({ id }) => id);
  }
}

/** A user's rules on one minion as they now stand, for what they once scheduled there. Null if the user is gone. */
export async function grantsNow(
  master: JobServices & { store: Store },
  user: string,
  id: string,
): Promise<Grant[] | null> {
  const { api } = master.config();
  const grantsOf = (held: Principal[]): Grant[] =>
    held
      .flatMap((each) => new Access(master, each).rightsOn([id]).grants)
      .filter(({ minions }) => minions?.length !== 0);
  const ldap = directoryOf(api, "ldap");
  const found = ldap && (await directoryUsers(master.store).find(ldap, user));
  const listed = found && principalOf(api, user, "ldap", found);
  const own = [...api.grants.keys()].flatMap((eauth) => principalOf(api, user, eauth) ?? []);
  if (!listed) return own.length === 0 ? null : grantsOf(own);
  if (own.length === 0) return grantsOf([listed]);
  // A job has only the name, so it gets what both who have that name may run.
  const theirs = grantsOf([listed]);
  return grantsOf(own).flatMap((grant) =>
    theirs.map(({ source }) => ({ ...grant, source: `(?=${source})${grant.source}` })),
  );
}
