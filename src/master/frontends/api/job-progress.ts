// What has become of a job on each of its minions. Nobody waits for an async job, so the silent ones are asked here.
import { startOf } from "../../../base/jid.ts";
import { isListed } from "../../../base/maps.ts";
import type { Schema } from "../../../base/schema/index.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import type { JobProgress } from "../../../client/results/jobs.ts";
import type { Call } from "../../../protocol/job.ts";
import { functionLayout } from "../../../tables/layouts.ts";
import type { JobRecord } from "../../store/job-store.ts";
import type { ApiServices, RequestContext } from "./context.ts";
import { HttpError } from "./http-error.ts";
import { entryOf } from "./job-list.ts";

const ANSWER_SECONDS = 3;

export async function visibleJob({ master, access }: RequestContext, jid: string): Promise<JobRecord> {
  const record = await master.jobs.store.get(jid);
  if (record && (access.mayOnMaster("runner", "jobs.list_job") || access.owns(record))) return record;
  throw new HttpError(404, `There is no such job that ${access.user} may see; it may have expired.`);
}

export async function progressOf(
  context: RequestContext,
  jid: string,
  only?: string[],
): Promise<JobProgress> {
  const { master, keep } = context;
  const record = await visibleJob(context, jid);
  const ids = only ? record.minions.filter((id) => isListed(only, id)) : record.minions;
  const open = new Set(ids.filter((id) => !isListed(record.away, id)));
  const returns: JobProgress["returns"] = [];
  const takeStored = async (minions: string[]): Promise<void> => {
    for await (const [id, result] of master.jobs.store.eachReturn({ ...record, minions })) {
      returns.push({ ...result, id, return: keep(result.return) });
      open.delete(id);
    }
  };
  await takeStored([...open]);
  const waiting = await stillAwaited(master, record, [...open]);
  for (const id of waiting) open.delete(id);
  // A minion is at work until its return is stored, which may have happened meanwhile.
  await takeStored([...open]);
  return {
    job: entryOf(record),
    calls: record.calls,
    layouts: record.calls.map(layoutOf),
    returns,
    not_sent: ids.filter((id) => isListed(record.away, id)),
    waiting,
    no_return: [...open],
  };
}

async function stillAwaited(
  master: ApiServices,
  { jid, timeout }: JobRecord,
  ids: string[],
): Promise<string[]> {
  const [config, { waits }] = [master.config(), master.jobs];
  const age = Date.now() - startOf(jid).getTime();
  if (age >= 0 && age < 1000 * ((timeout ?? config.timeout) + config.gather_job_timeout)) return ids;
  const expected = waits.pending.get(jid)?.expected;
  if (expected) return ids.filter((id) => expected.has(id));
  const answers = await waits.ask(ids, { fun: "saltutil.find_job", arg: [jid] }, ANSWER_SECONDS);
  return ids.filter((id) => {
    const answer = answers.get(id)?.return;
    return isMapping(answer) && answer.jid === jid;
  });
}

function layoutOf(call: Call): Value {
  const layout = functionLayout(call);
  return layout ? ({ ...layout, ...(layout.shape && { shape: outline(layout.shape) }) } as Mapping) : null;
}

/** What tells a table's columns. */
function outline({ type, of, fields }: Schema): Mapping {
  const inner = Object.entries(fields ?? {}).map(([name, field]) => [name, outline(field)] as const);
  return { type, ...(of && { of: outline(of) }), ...(fields && { fields: Object.fromEntries(inner) }) };
}
