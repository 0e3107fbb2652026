// Makes a plan, and makes its parts again. Neither changes a device.
import { CommandError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import { commitsOf, environmentsNamed } from "../../services/git/environments.ts";
import { MASK, maskValue } from "../../../base/secrets/masker.ts";
import { str } from "../../../base/values/repr.ts";
import { getOrCreate } from "../../../base/maps.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { maskCall, maskTarget } from "../../../link/job-secrets.ts";
import { argumentsOf } from "../../../protocol/job.ts";
import type { Call } from "../../../protocol/job.ts";
import { checkedGlobs, guardsIn } from "../../../protocol/guard-arguments.ts";
import type { DeviceReview } from "../../../protocol/plan.ts";
import { splitKeyword } from "../../../render/arguments.ts";
import type { Value } from "../../../base/values/value.ts";
import type { JobRequest } from "../../services/jobs/jobs.ts";
import type { TargetRequest } from "../../services/minions/targeting.ts";
import { approvalsOf, digestOf } from "../../services/plans/approvals.ts";
import { newPlanId, PLAN_FORMAT } from "../../services/plans/plans.ts";
import type { PlanDevice } from "../../services/plans/plans.ts";
import { named } from "./context.ts";
import type { Answer, PlanContext } from "./context.ts";
import { isOpen } from "./check.ts";
import { checkNotEnded, idsWhere } from "./status.ts";

export interface PlanRequest extends Pick<TargetRequest, "tgt" | "tgt_type"> {
  call: Call;
  message: string;
  ticket: string;
  checks: string[];
  guards: Value;
  may_lose: string[];
  min_approvals: number;
}

/** Gives its id. One that a device failed is stored too, to show why. */
export async function createPlan(context: PlanContext, given: PlanRequest): Promise<string> {
  const { run, services } = context;
  const { jobs, plans, planRuns, snapshots } = services;
  const { tgt, tgt_type, call, checks } = given;
  const [id, guards, mayLose] = [newPlanId(), guardsIn(given.guards), checkedGlobs(given.may_lose)];
  const options = { module_executors: ["plan"], executor_opts: { plan: id, checks }, metadata: { plan: id } };
  const request = withRights(
    context,
    { tgt, tgt_type, calls: [call], user: run.user, cause: run.cause, ...options },
    checks,
  );
  const { matched, undecided, unknown } = jobs.match(request);
  if (matched.length + undecided.length === 0)
    throw new CommandError(
      `no minion matches the target${unknown.length > 0 ? `, and no key is accepted for ${named(unknown)}` : ""}`,
    );
  jobs.onPublish?.(request);
  await snapshots.during(async (snapshot) => {
    const { files, pillarFiles, git } = await snapshots.named(snapshot);
    const commits =
      git && commitsOf(services.config(), git, environmentsNamed(services.minions, [call], matched));
    const time = Date.now();
    const about = maskValue({ message: given.message, ticket: given.ticket, checks });
    const origin = {
      author: run.user,
      tgt: maskTarget(given, matched),
      tgt_type,
      fun: call.fun,
      arg: [],
      files: sha256(files!.digest() + pillarFiles!.digest() + (JSON.stringify(commits) ?? "")).slice(0, 12),
      ...(commits && { commits }),
    };
    await plans.headers.put(id, {
      format: PLAN_FORMAT,
      id,
      time,
      updated: time,
      ...about,
      ...origin,
      guards,
      mayLose,
      minApprovals: given.min_approvals,
      approvals: [],
    });
    await planRuns.during({ plan: id, step: "create", user: run.user, ids: [] }, async () => {
      const answers = await context.ask<DeviceReview>({ ...request, snapshot }, "Planning");
      failDoubles(answers);
      await Promise.all(
        [...answers].map(async ([device, answer]) =>
          plans.putDevice(
            id,
            device,
            "value" in answer
              ? await storeReview(context, id, device, answer.value)
              : { status: "failed", comment: answer.failure },
          ),
        ),
      );
      const isComplete = [...answers.values()].every((answer) => "value" in answer);
      // By now the devices' secrets are known too.
      const shown = maskCall(call);
      const mayHoldSecret = [...answers.values()].some(
        (answer) => "failure" in answer || answer.value.diff.includes(MASK),
      );
      const arg = argumentsOf(mayHoldSecret ? withoutVariables(shown) : shown);
      const plan = await plans.amend(id, () => ({
        arg,
        isComplete,
        ended: isComplete ? undefined : "failed",
      }));
      const { message, ticket, fun, files: version } = plan;
      await context.record(id, "created", {
        message,
        ticket,
        tgt: origin.tgt,
        fun,
        arg,
        files: version,
        ...(commits && { commits }),
        devices: answers.size,
        complete: isComplete,
      });
    });
  });
  return id;
}

const NO_VARIABLE = /^(?:text|filename|template_(?:name|source)|mods|exclude|saltenv|pillarenv)$/;

/** A template may make a secret of any value that it is given, and only the device's proxy learns which. */
function withoutVariables({ typed = [], kwarg = {}, ...call }: Call): Call {
  const isShown = (name: string, value: Value): boolean =>
    NO_VARIABLE.test(name) ||
    (call.fun === "net.restore" && name === "version") ||
    /^(?:true|false)$/i.test(str(value));
  return {
    ...call,
    typed: typed.map((word) => {
      const pair = splitKeyword(word);
      return !pair || isShown(...pair) ? word : `${pair[0]}=${MASK}`;
    }),
    kwarg: Object.fromEntries(
      Object.entries(kwarg).map(([name, value]) => [name, isShown(name, value) ? value : MASK]),
    ),
  };
}

/** Gives the devices that could not be planned again. */
export async function refreshPlan(context: PlanContext, id: string): Promise<string[]> {
  const { plans, planRuns } = context.services;
  checkNotEnded((await context.open(id)).plan);
  return planRuns.during({ plan: id, step: "refresh", user: context.run.user, ids: [] }, async (plan) => {
    checkNotEnded(plan);
    const before = await plans.devicesOf(id);
    const ids = idsWhere(before, isOpen);
    const answers = await context.ask<DeviceReview>(context.requestFor(id, ids, "refresh"), "Planning");
    await Promise.all(
      [...answers].map(async ([device, answer]) => {
        const row =
          "value" in answer
            ? { ...(await storeReview(context, id, device, answer.value)), changed: undefined }
            : { comment: `It could not be planned again: ${answer.failure}` };
        await plans.amendDevice(id, device, (now) => (isOpen(now) ? row : undefined));
      }),
    );
    const after = await plans.devicesOf(id);
    const dropped =
      approvalsOf(plan, after).length === 0 ? approvalsOf(plan, before).map(({ user }) => user) : [];
    const differing = ids.filter(
      (device) => before.get(device)!.fingerprint !== after.get(device)!.fingerprint,
    );
    await context.record(id, "refreshed", {
      digest: digestOf(plan, after),
      differing,
      approvals_dropped: dropped,
    });
    if (differing.length > 0)
      context.run.notice = `The change now differs on ${named(differing)}.${dropped.length > 0 ? ` So it is no longer approved by ${named(dropped)}.` : ""}`;
    const failed = [...answers].flatMap(([device, answer]) => ("failure" in answer ? device : []));
    const reason = `It could not be planned again on ${named(failed)}.`;
    if (failed.length > 0)
      await plans.amend(id, () => ({
        halt: { step: "refresh", user: context.run.user, how: "refused", reason },
      }));
    return failed;
  });
}

/** Two minions for one device would both type its change. */
function failDoubles(answers: Map<string, Answer<DeviceReview>>): void {
  const first = new Map<string, string>();
  for (const id of sortedNaturally(answers.keys())) {
    const answer = answers.get(id)!;
    if ("failure" in answer || answer.value.diff === "") continue;
    const { address, baseline } = answer.value;
    const other = getOrCreate(first, `${address.toLowerCase()} ${baseline}`, () => id);
    if (other !== id)
      answers.set(id, { failure: `It is the same device as ${other}; leave one of them out of the target.` });
  }
}

async function storeReview(
  { services }: PlanContext,
  plan: string,
  id: string,
  given: DeviceReview,
): Promise<PlanDevice> {
  const { part, address, baseline, unmasked, guards, ...texts } = given;
  const review = {
    part,
    address,
    baseline,
    ...(unmasked && { unmasked }),
    guards,
    ...maskValue(texts, { about: [id] }),
  };
  await services.plans.putReview(plan, id, review);
  const fingerprint = sha256(
    JSON.stringify([address, given.diff, given.commands, given.whyNoTimer === undefined]),
  ).slice(0, 32);
  const isChange = given.diff !== "";
  return { status: isChange ? "planned" : "unchanged", comment: "", part, fingerprint, isChange };
}

/** A limited user's checks are their own words too. */
function withRights({ run }: PlanContext, request: JobRequest, checks: string[]): JobRequest {
  if (!run.limits) return request;
  const calls = [...request.calls, { fun: request.calls[0]!.fun, arg: checks }];
  return { ...run.limits.restrict({ ...request, calls }), calls: request.calls };
}
