import type { ExecutorJob } from "brine";

export function execute(job: ExecutorJob): Promise<unknown> {
  return job.call();
}
