// Compares devices with their highstate, and shows what was found.
import { maskValue } from "../../../base/secrets/masker.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { mapping } from "../../../base/values/value.ts";
import { DRIFT_STATUSES } from "../../../protocol/drift.ts";
import type { DriftFinding } from "../../../protocol/drift.ts";
import type { DeviceDrift, DriftView } from "../../../render/drift.ts";
import { removalsIn } from "../../../render/plan.ts";
import type { DriftFindings, DriftRecord } from "../../services/drift.ts";
import type { TargetMatch, TargetRequest } from "../../services/minions/targeting.ts";
import { answerOf } from "../plans/context.ts";
import type { Answer, PlanContext } from "../plans/context.ts";
import { matchAllowed, noMatch } from "../runners/allowed-minions.ts";

/** What a limited user needs a rule for, on each device. */
export const HIGHSTATE = { fun: "state.apply" };

/** For a limited user it is matched among their own devices, so no answer tells of another. */
export function matchOwn(context: PlanContext, target: TargetRequest): TargetMatch {
  return matchAllowed(
    context.services,
    target,
    HIGHSTATE.fun,
    context.isLimited ? context.run.limits : undefined,
  );
}

export async function checkDrift(
  context: PlanContext,
  findings: DriftFindings,
  target: TargetRequest,
): Promise<Map<string, DriftRecord>> {
  const { user, cause } = context.run;
  const { matched, undecided, unknown, condition } = matchOwn(context, target);
  if (matched.length + undecided.length + unknown.length === 0)
    throw noMatch(context.services, HIGHSTATE.fun, context.isLimited ? context.run.limits : undefined);
  const time = Date.now();
  const request = { tgt: matched, tgt_type: "list" as const, condition, calls: [HIGHSTATE], user, cause };
  const answers = await context.ask<DriftFinding>({ ...request, module_executors: ["drift"] }, "Checking");
  for (const id of undecided) answers.set(id, answerOf({ id, silence: "undecided" }));
  const records = await Promise.all(
    [...answers].map(
      async ([id, answer]) =>
        [id, await findings.keep(id, { ...findingIn(id, answer), time }, cause)] as const,
    ),
  );
  const absent = unknown.map(
    (id) =>
      [id, { ...findingIn(id, answerOf({ id, silence: "no key" })), format: 0, time, since: time }] as const,
  );
  return new Map<string, DriftRecord>([...records, ...absent]);
}

function findingIn(id: string, answer: Answer<DriftFinding>): Omit<DriftRecord, "format" | "time" | "since"> {
  const failed = (comment: string): ReturnType<typeof findingIn> => ({
    status: "unchecked",
    comment,
    diff: "",
    unverified: "",
    states: [],
  });
  if ("failure" in answer) return failed(answer.failure || "It failed, and gave no reason.");
  const { diff, unverified, states } = maskValue(answer.value, { about: [id] }) ?? {};
  // A user's own executor may have that name.
  if (typeof diff !== "string" || typeof unverified !== "string" || !Array.isArray(states))
    return failed("It returned no finding.");
  const status = diff !== "" || states.length > 0 ? "drifted" : unverified === "" ? "clean" : "unverified";
  return { status, comment: "", diff, unverified, states };
}

export function driftView(records: Map<string, DriftRecord>): DriftView {
  const shown = ({ status, time, since, comment, diff, unverified, states }: DriftRecord): DeviceDrift => ({
    status,
    time: new Date(time).toISOString(),
    since: new Date(since).toISOString(),
    ...{ comment, diff, lacks: removalsIn(diff, "+"), extra: removalsIn(diff), unverified, states },
  });
  const statuses = [...records.values()].map(({ status }) => status);
  const counts = DRIFT_STATUSES.map((status) => [status, statuses.filter((each) => each === status).length]);
  return {
    counts: Object.fromEntries(counts) as DriftView["counts"],
    devices: mapping(
      sortedNaturally(records.keys()).map((id) => [id, shown(records.get(id)!)]),
    ) as DriftView["devices"],
  };
}
