// A plan, kept up to date. Its diffs are loaded once, and again only if they have changed.
import { useRef } from "preact/hooks";
import type { PlanProgress, PlanView } from "../../client/results/plans.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";

/** Both are of one revision. Only `progress` tells where the plan stands. */
export interface OpenPlan {
  review: PlanView;
  progress: PlanProgress;
  loadedAt: number;
}

export function usePlan(id: string): Query<OpenPlan> {
  const held = useRef<OpenPlan | undefined>(undefined);
  const load = async (signal: AbortSignal): Promise<OpenPlan> => {
    const last = held.current?.review;
    const brief =
      last && (await api.runner<PlanProgress>("plan.show", { kwarg: { id, brief: true }, signal }));
    if (brief && brief.revision === last.revision && brief.digest === last.digest)
      return (held.current = { review: last, progress: brief, loadedAt: Date.now() });
    const review = await api.runner<PlanView>("plan.show", { kwarg: { id }, signal });
    return (held.current = { review, progress: review, loadedAt: Date.now() });
  };
  // No event tells that another master of a cluster has died at its work.
  const every = held.current?.progress.running ? 10 : 60;
  return useQuery(load, [id], { refreshOn: ({ tag }) => tag === `salt/plan_changed/${id}`, every });
}
