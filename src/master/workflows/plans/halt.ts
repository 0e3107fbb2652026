// Keeps with a plan why a step was refused, since whoever asked for it may not be waiting for the answer.
import { messageOf } from "../../../base/errors.ts";
import { logFailure } from "../../../base/log.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import type { PlanStep } from "../../services/plans/plans.ts";
import type { PlanContext } from "./context.ts";

/** `work` refuses by throwing, or by giving the reason as text. */
export async function keepingRefusal<T>(
  context: PlanContext,
  id: string,
  step: PlanStep,
  work: () => Promise<T>,
): Promise<T> {
  const { plans, planRuns } = context.services;
  const { plan: before } = await context.open(id);
  const keep = async (reason: string): Promise<void> => {
    // One that came second says nothing of the step that is at work, or of the one that ended the plan.
    const plan = await plans.get(id);
    if ((before.ended && step !== "revert") || (await planRuns.isAtWork(plan))) return;
    const halt = { step, user: context.run.user, how: "refused", reason: maskSecrets(reason) } as const;
    await plans.amend(id, ({ run }) => (run?.token === plan.run?.token ? { halt } : {}));
  };
  try {
    const outcome = await work();
    if (typeof outcome === "string") await keep(outcome);
    return outcome;
  } catch (error) {
    await keep(messageOf(error)).catch(logFailure(`A refusal of the plan ${id} is not stored`));
    throw error;
  }
}
