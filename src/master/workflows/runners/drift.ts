import { CommandError } from "../../../base/errors.ts";
import { driftBlocks } from "../../../render/drift.ts";
import type { DriftView } from "../../../render/drift.ts";
import { markdownOf } from "../../../render/plan.ts";
import { fn } from "../../../runtime/fn.ts";
import type { TargetType } from "../../../target/index.ts";
import type { DriftFindings, DriftRecord } from "../../services/drift.ts";
import { checkDrift, driftView, HIGHSTATE, matchOwn } from "../drift/check.ts";
import { named, PlanContext } from "../plans/context.ts";
import type { PlanServices } from "../plans/context.ts";
import { createPlan } from "../plans/create.ts";
import { viewOf } from "../plans/view.ts";
import { PLAN_OPTIONS, targetIn } from "./plan.ts";
import { TARGET } from "./runner.ts";
import type { Runner } from "./runner.ts";

const tgt = { type: "any", default: "*" } as const;
const PARAMS = { tgt, tgt_type: TARGET.tgt_type, markdown: { type: "boolean", default: false } } as const;

export const drift: Runner<PlanServices & { findings: DriftFindings }> = (run, services) => {
  const context = new PlanContext(run, services);
  const show = (view: DriftView, markdown: boolean): DriftView | string => {
    // Transitions have events of their own, and this may be megabytes.
    [run.outputter, run.confidential] = [markdown ? "txt" : "drift", true];
    return markdown ? markdownOf(driftBlocks(view)) : view;
  };
  const stored = (given: unknown, tgt_type: TargetType): Promise<Map<string, DriftRecord>> => {
    const { matched, undecided } = matchOwn(context, { tgt: targetIn(run.call, given), tgt_type });
    return services.findings.of([...matched, ...undecided]);
  };
  return {
    check: fn(
      {
        doc: "Compares devices with their highstate, and changes nothing. It exits 2 on drift, and 1 if a device could not be checked.",
        example: "brine-run drift.check 'edge*'",
        params: PARAMS,
      },
      async ({ tgt, tgt_type, markdown }) => {
        const view = driftView(
          await checkDrift(context, services.findings, { tgt: targetIn(run.call, tgt), tgt_type }),
        );
        run.retcode = view.counts.unchecked > 0 ? 1 : view.counts.drifted > 0 ? 2 : 0;
        return show(view, markdown);
      },
    ),

    list: fn(
      { doc: "What the last check of each device found. No device is asked.", params: PARAMS },
      async ({ tgt, tgt_type, markdown }) => show(driftView(await stored(tgt, tgt_type)), markdown),
    ),

    plan: fn(
      {
        doc: "Creates a plan of the highstate for the devices whose config had drifted at their last check. It takes plan.create's options.",
        example: "brine-run drift.plan 'edge*' message='Undo console edits'",
        params: { tgt, ...PLAN_OPTIONS, kwargs: "**" },
      },
      async ({ tgt, tgt_type, kwargs, ...options }) => {
        // They have asked for what plan.create does, and are held to that as if they had written it.
        if (run.limits?.user.named("drift.plan"))
          run.limits.user.add(HIGHSTATE.fun).require("create a plan", "plan.create");
        const drifted = [...(await stored(tgt, tgt_type))].filter(([, { status }]) => status === "drifted");
        const ids = drifted.flatMap(([id, { diff }]) => (diff === "" ? [] : id));
        const others = drifted.flatMap(([id, { diff }]) => (diff === "" ? id : []));
        if (others.length > 0)
          run.notice = `Left out, since a plan holds only config, and only other states differ there: ${named(others)}.`;
        if (ids.length === 0)
          throw new CommandError(
            "no config of these devices had drifted at its last check; drift.check looks again",
          );
        const id = await createPlan(context, {
          ...options,
          tgt: ids,
          tgt_type: "list",
          call: { ...HIGHSTATE, kwarg: kwargs },
        });
        run.summary = { id };
        const view = await viewOf(context, id);
        [run.outputter, run.confidential, run.retcode] = ["plan", true, view.status === "failed" ? 1 : 0];
        return view;
      },
    ),
  };
};
