// Tells those who watch a plan that it has changed. However many devices it has, that takes few events.
import type { Bus } from "../events/bus.ts";

const GATHER_MS = 200;

export function announcer(bus: Bus): (plan: string) => void {
  const due = new Set<string>();
  return (plan) => {
    if (due.has(plan)) return;
    due.add(plan);
    setTimeout(() => {
      due.delete(plan);
      bus.publish(`salt/plan_changed/${plan}`, { plan });
    }, GATHER_MS).unref();
  };
}
