// The clients that send jobs to minions.
import type { Infer } from "../../../base/schema/index.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { describeNoReturn } from "../../../protocol/progress.ts";
import type { RunProgress } from "../../../protocol/progress.ts";
import type { RolloutOptions } from "../../../protocol/rollout.ts";
import { EVERYTHING } from "../../../settings/api-rules.ts";
import type { JobRequest } from "../../services/jobs/jobs.ts";
import { asStored } from "../../services/jobs/waits.ts";
import type { ClientHandler, RequestContext } from "./context.ts";
import { batchJob, callsOf, localJob, readFields, subsetJob, targetOf } from "./lowstate.ts";

type Fields = Infer<typeof localJob>;

export const MINION_CLIENTS = {
  local(context, { fields, isForm }) {
    const job = readFields(localJob, fields);
    const request = requestOf(context, job, isForm);
    return async () => [mapping(await runAndWait(context, job, request))];
  },

  local_async(context, { fields, isForm }) {
    const request = requestOf(context, readFields(localJob, fields), isForm);
    return async () => {
      const record = await context.master.jobs.publish(request, { gone: context.gone, onProgress() {} });
      if (!record) return [{}];
      const { jid, minions, away } = record;
      return [{ jid, minions, ...(away.length > 0 && { missing: away }) }];
    };
  },

  /** As in Salt, each minion's result is an item of its own. */
  local_batch(context, { fields, isForm }) {
    const job = readFields(batchJob, fields);
    const request = requestOf(context, job, isForm);
    if (job.spread_by !== undefined) context.access.checkReadsPillar("spread_by");
    return async () => (await runAndWait(context, job, request, job)).map((result) => mapping([result]));
  },

  local_subset(context, { fields, isForm }) {
    const job = readFields(subsetJob, fields);
    const request = requestOf(context, job, isForm);
    return async () => [mapping(await runAndWait(context, job, request, { subset: job.subset }))];
  },
} satisfies Record<string, ClientHandler>;

function requestOf({ access }: RequestContext, job: Fields, isForm: boolean): JobRequest {
  const { metadata, module_executors, executor_opts } = job;
  const written = targetOf(job);
  const calls = callsOf(job, isForm);
  const needed = calls.map(({ fun }) => fun);
  // The chain is the operator's policy for the device, and an executor may do anything.
  if (module_executors || executor_opts) needed.push(EVERYTHING);
  const target = access.restrictTarget(written, needed);
  const extras = Object.entries({ metadata, module_executors, executor_opts }).filter(([, value]) => value);
  return { ...target, ...Object.fromEntries(extras), calls, user: access.user, rights: access.rights };
}

/** Each minion's result, in the order of arrival. With `rollout`, the job is sent in stages. */
async function runAndWait(
  { master, masked, gone, keep }: RequestContext,
  job: Fields,
  request: JobRequest,
  rollout?: RolloutOptions,
): Promise<[string, Value][]> {
  const results: [string, Value][] = [];
  const jids = new Map<string, string>();
  const add = (id: string, plain: Value, full: Mapping): void =>
    void results.push([id, job.full_return ? { ...full, jid: jids.get(id) ?? null } : plain]);
  // False, as in Salt: a text would pass for a result.
  const addAbsent = (id: string, reason: string): void =>
    add(id, false, { ret: reason, retcode: 1, success: false, returned: false });
  const onProgress = (progress: RunProgress): void => {
    if ("jid" in progress) for (const id of progress.minions) jids.set(id, progress.jid);
    else if ("silence" in progress) addAbsent(progress.id, describeNoReturn(progress.silence));
    else if ("result" in progress) {
      const result = masked ? asStored(progress.result) : progress.result;
      const [{ retcode, success, notice }, ret] = [result, keep(result.return)];
      add(progress.id, ret, { ret, retcode, success, ...(notice && { notice }) });
    }
  };
  const observer = { timeout: job.timeout ?? master.config().timeout, gone, onProgress };
  if (!rollout) await master.jobs.publish(request, observer);
  else {
    const skipped = await master.rollouts.run(request, rollout, observer);
    for (const [id, reason] of skipped ?? []) addAbsent(id, `Not attempted, because ${reason}.`);
  }
  return results;
}
