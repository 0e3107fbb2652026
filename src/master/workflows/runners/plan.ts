import { ArgumentError } from "../../../base/errors.ts";
import { read } from "../../../base/schema/index.ts";
import type { Call } from "../../../protocol/job.ts";
import { MAX_SETTLE_SECONDS, PLANNED_FUNCTIONS } from "../../../protocol/plan.ts";
import { ROLLOUT_OPTIONS } from "../../../protocol/rollout.ts";
import { splitKeyword } from "../../../render/arguments.ts";
import { planMarkdown } from "../../../render/plan.ts";
import type { PlanView } from "../../../render/plan.ts";
import { fn } from "../../../runtime/fn.ts";
import { applyPlan, stopPlan } from "../plans/apply.ts";
import { PlanContext } from "../plans/context.ts";
import type { PlanServices } from "../plans/context.ts";
import { createPlan, refreshPlan } from "../plans/create.ts";
import { keepingRefusal } from "../plans/halt.ts";
import { progressOf } from "../plans/progress.ts";
import { revertPlan } from "../plans/revert.ts";
import { approve, reject } from "../plans/review.ts";
import { PLAN_STATUSES } from "../plans/status.ts";
import { auditLines, listPlans, viewOf } from "../plans/view.ts";
import { TARGET } from "./runner.ts";
import type { Runner } from "./runner.ts";

const message = { type: "text", default: "" } as const;
const flag = { type: "boolean", default: false } as const;
const names = { type: "names", default: [] as string[] } as const;
const { batch, batch_wait, canary, max_failures, spread_by } = ROLLOUT_OPTIONS;

/** The keywords that are a plan's own. All others go to its function. */
export const PLAN_OPTIONS = {
  tgt_type: TARGET.tgt_type,
  message,
  ticket: message,
  checks: names,
  guards: { type: "any", default: true },
  may_lose: names,
  min_approvals: { type: "integer", default: 0, min: 0, max: 100 },
} as const;

export const plan: Runner<PlanServices> = (run, services) => {
  const context = new PlanContext(run, services);
  const show = async (id: string, isGood: (view: PlanView) => boolean = () => true): Promise<PlanView> => {
    const view = await viewOf(context, id);
    // The steps have events of their own, and this may be megabytes.
    [run.outputter, run.confidential, run.retcode] = ["plan", true, isGood(view) ? 0 : 1];
    return view;
  };
  const all = ({ devices }: PlanView, ...statuses: string[]): boolean =>
    Object.values(devices).every(({ status }) => statuses.includes(status));
  return {
    create: fn(
      {
        doc: `Renders a change for each device, and stores it for review. It changes and locks nothing.
fun is one of ${PLANNED_FUNCTIONS.join(", ")}; the other arguments are that function's.`,
        example: "brine-run plan.create 'edge*' state.apply ntp message='New NTP servers' ticket=CHG-1042",
        params: {
          tgt: "any",
          fun: { type: "text", choices: PLANNED_FUNCTIONS },
          args: "*any",
          ...PLAN_OPTIONS,
          kwargs: "**",
        },
      },
      async ({ tgt, fun, ...options }) => {
        const request = { ...options, tgt: targetIn(run.call, tgt), call: innerCall(run.call, fun) };
        const id = await createPlan(context, request);
        run.summary = { id };
        return show(id, ({ status }) => status !== "failed");
      },
    ),

    show: fn(
      {
        doc: "A plan, with its secrets masked. With markdown=True it is text for a pull request. With brief=True it is only where the plan and each device stand.",
        example: "brine-run plan.show 20270102-3fa9c1 markdown=True",
        params: { id: "text", markdown: flag, brief: flag },
      },
      async ({ id, markdown, brief }) => {
        if (brief && markdown) throw new ArgumentError("give 'brief' or 'markdown', not both");
        if (brief) return ((run.confidential = true), (await progressOf(context, id)).progress);
        const view = await show(id);
        if (markdown) run.outputter = "txt";
        return markdown ? planMarkdown(view) : view;
      },
    ),

    list: fn(
      {
        doc: "The newest plans, or those with this status. With to_approve=True, those that wait for your approval.",
        params: {
          status: { type: "text", default: null, choices: PLAN_STATUSES },
          limit: { type: "integer", default: 20, min: 1 },
          to_approve: flag,
        },
      },
      (wanted) => ((run.confidential = true), listPlans(context, wanted)),
    ),

    approve: fn(
      {
        doc: "Approves a plan as it is now. With the digest that plan.show gave, it refuses a plan that has changed since.",
        params: { id: "text", message, digest: "text?" },
      },
      async ({ id, message, digest }) => (await approve(context, id, message, digest), show(id)),
    ),

    reject: fn(
      { doc: "Ends a plan, so that it cannot be applied.", params: { id: "text", message } },
      async ({ id, message }) => {
        await reject(context, id, message);
        return show(id);
      },
    ),

    refresh: fn(
      {
        doc: "Plans what was rendered again, on the configs as they are now. Approvals stay only if no diff or command differs.",
        params: { id: "text" },
      },
      async ({ id }) => {
        const failed = await keepingRefusal(context, id, "refresh", () => refreshPlan(context, id));
        return show(id, () => failed.length === 0);
      },
    ),

    apply: fn(
      {
        doc: `Sends the stored changes, unless a device's config has changed. Each is kept only if its guards pass after settle seconds.
The first failure stops it, unless max_failures allows more. With test=True it only reads the devices.
With the digest that plan.show gave, it refuses a plan that has changed since.`,
        example: "brine-run plan.apply 20270102-3fa9c1 canary=1 batch=10% spread_by=pair",
        params: {
          ...({ id: "text", batch, canary, max_failures, spread_by, batch_wait } as const),
          all_or_nothing: "boolean?",
          settle: { type: "number", default: null, min: 0, max: MAX_SETTLE_SECONDS },
          test: flag,
          digest: "text?",
        },
      },
      async ({ id, test, digest, ...settings }) => {
        read(batch, settings.batch, "lenient", "batch");
        const apply = (): Promise<string | undefined> => applyPlan(context, id, settings, { test, digest });
        const obstacle = await (test ? apply() : keepingRefusal(context, id, "apply", apply));
        run.notice = obstacle ?? (test ? "This was a test, so nothing was sent to any device." : undefined);
        return show(
          id,
          (view) =>
            obstacle === undefined &&
            (test || (all(view, "applied", "unchanged") && view.status !== "failed")),
        );
      },
    ),

    stop: fn(
      {
        doc: "Lets no further device begin. Those that have begun finish, and plan.apply goes on from there.",
        params: { id: "text" },
      },
      async ({ id }) => (await stopPlan(context, id), show(id)),
    ),

    revert: fn(
      {
        doc: "Takes back what a plan has applied, last first. Later lines of others stay; where they conflict, that device is left as it is.",
        params: { id: "text", allow_lockout: flag },
      },
      async ({ id, allow_lockout }) => {
        await keepingRefusal(context, id, "revert", () => revertPlan(context, id, allow_lockout));
        return show(id, ({ status }) => status === "reverted");
      },
    ),

    audit: fn(
      {
        doc: "The last lines of the audit trail, or of one plan's.",
        params: { id: "text?", limit: { type: "integer", default: 200, min: 1 } },
      },
      ({ id, limit }) => ((run.confidential = true), auditLines(context, id, limit)),
    ),
  };
};

const isPosition = (word: string): boolean => splitKeyword(word) === undefined;

/** As it was typed: read as YAML, `r[12]` or `010` would be something else. */
export function targetIn({ typed = [], arg = [] }: Call, tgt: unknown): string | string[] {
  const word =
    arg.length === 0
      ? (typed.find((each) => each.startsWith("tgt="))?.slice(4) ?? typed.find(isPosition))
      : undefined;
  if (Array.isArray(tgt) && tgt.every((id) => typeof id === "string") && !/^\[[^,\s]*\]/.test(word ?? ""))
    return tgt;
  if (word !== undefined || typeof tgt === "string") return word ?? (tgt as string);
  throw new ArgumentError("'tgt' must be text, or with tgt_type=list, a list of ids");
}

/** The rest of the call, unread: only the minion knows which of its words are text. */
function innerCall({ typed = [], arg = [], kwarg = {}, noParse }: Call, fun: string): Call {
  const isOwn = (name = ""): boolean => name === "tgt" || name === "fun" || Object.hasOwn(PLAN_OPTIONS, name);
  const keywords = [...Object.keys(kwarg), ...typed.map((word) => splitKeyword(word)?.[0])];
  const own = ["tgt", "fun"].filter((name) => !keywords.includes(name)).length;
  let left = own - arg.length;
  const words = typed.filter((word) => (isPosition(word) ? left-- <= 0 : !isOwn(splitKeyword(word)![0])));
  const rest = Object.fromEntries(Object.entries(kwarg).filter(([name]) => !isOwn(name)));
  return { fun, typed: words, arg: arg.slice(own), kwarg: rest, ...(noParse && { noParse }) };
}
