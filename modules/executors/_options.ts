import { __opts__, __pillar__ } from "brine";
import type { ExecutorJob, Value } from "brine";

/** An executor's option: from the job, else pillar, else the proxy's config. */
export function optionOf(job: ExecutorJob, name: string): Value | undefined {
  return job.options[name] ?? __pillar__[name] ?? __opts__[name] ?? undefined;
}
