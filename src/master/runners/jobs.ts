import { ArgumentError, CommandError } from "../../data/errors.ts";
import { globMatch } from "../../data/glob.ts";
import { isMapping, mapping } from "../../data/value.ts";
import type { Mapping, Value } from "../../data/value.ts";
import { describeCalls } from "../../link/link.ts";
import type { JobResult } from "../../link/link.ts";
import { fn } from "../../loader/signature.ts";
import { startOf } from "../../support/jid.ts";
import type { JobRecord } from "../job-store.ts";
import type { Runner } from "./runner.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const jobs: Runner = (run) => {
  const { store } = run.master.jobs;
  const recordOf = async (jid: string): Promise<JobRecord> => {
    const record = await store.get(jid);
    if (!record) throw new CommandError(`there is no job ${jid}; it may have expired (keep_jobs_seconds)`);
    return record;
  };
  return {
    list_jobs: fn(
      {
        doc: "The stored jobs, oldest first. Each search takes globs; times are ISO 8601, in UTC unless they say otherwise.",
        params: {
          search_function: "names?",
          search_target: "names?",
          start_time: "text?",
          end_time: "text?",
        },
      },
      async ({ search_function, search_target, start_time, end_time }) => {
        const [from, until] = [
          moment("start_time", start_time) ?? -Infinity,
          moment("end_time", end_time) ?? Infinity,
        ];
        const found: [string, Value][] = [];
        for await (const record of store.all()) {
          const started = startOf(record.jid).getTime();
          if (started < from || started > until || !anyMatch(search_target, [record.tgt].flat())) continue;
          if (
            anyMatch(
              search_function,
              record.calls.map((call) => call.fun),
            )
          )
            found.push([record.jid, summary(record)]);
        }
        return mapping(found);
      },
    ),

    list_job: fn(
      { doc: "One job, with its minions and their returns.", params: { jid: "text" } },
      async ({ jid }) => describeJob(await recordOf(jid), await store.returnsOf(jid)),
    ),

    lookup_jid: fn(
      {
        doc: "What each minion returned for a job. With missing=True, those that have not returned are named too.",
        params: {
          jid: "text",
          returned: { type: "boolean", default: true },
          missing: { type: "boolean", default: false },
        },
      },
      async ({ jid, returned, missing }) => {
        const [record, results] = [await recordOf(jid), await store.returnsOf(jid)];
        run.outputter = [...results.values()].find((result) => result.out)?.out;
        return mapping(
          record.minions.flatMap((id): [string, Value][] => {
            const result = results.get(id);
            if (result) return returned ? [[id, result.return]] : [];
            return missing ? [[id, "Minion did not return"]] : [];
          }),
        );
      },
    ),

    active: fn({ doc: "The jobs that minions are running now." }, async () => {
      const { keys } = run.master;
      const running = new Map<string, { job: Mapping; on: Value[] }>();
      for (const [id, answer] of await run.master.jobs.ask(
        keys.accepted(),
        { fun: "saltutil.running" },
        run.timeout,
      )) {
        for (const job of Array.isArray(answer.return) ? answer.return.filter(isMapping) : []) {
          const entry = running.get(String(job.jid)) ?? { job, on: [] };
          entry.on.push(mapping([[id, job.pid ?? null]]));
          running.set(String(job.jid), entry);
        }
      }
      const active: [string, Value][] = [];
      for (const [jid, { job, on }] of running) {
        const record = await store.get(jid);
        if (!record && job.user === "master") continue;
        const about = record ? summary(record) : { Function: job.fun ?? null, Arguments: job.arg ?? [] };
        active.push([
          jid,
          { ...about, Running: on, Returned: record ? [...(await store.returnsOf(jid)).keys()] : [] },
        ]);
      }
      return mapping(active);
    }),
  };
};

export function describeJob(record: JobRecord, results: Map<string, JobResult>): Mapping {
  const Result = mapping([...results].map(([id, result]) => [id, { ...result }]));
  return { jid: record.jid, ...summary(record), Minions: record.minions, Result };
}

export function summary(record: JobRecord): Mapping {
  const { fun, arg } = describeCalls(record.calls);
  const StartTime = record.jid.replace(
    /^(....)(..)(..)(..)(..)(..)/,
    (_, year, month, day, hour, minute, second) =>
      `${year}, ${MONTHS[month - 1]} ${day} ${hour}:${minute}:${second}.`,
  );
  const metadata = record.metadata && { Metadata: record.metadata };
  return {
    Function: fun,
    Arguments: arg,
    Target: record.tgt,
    "Target-type": record.tgt_type,
    User: record.user,
    ...metadata,
    StartTime,
  };
}

function anyMatch(patterns: string[] | undefined, texts: string[]): boolean {
  return patterns?.some((pattern) => texts.some((text) => globMatch(pattern, text))) ?? true;
}

function moment(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const iso = text.replace(" ", "T");
  const time = /^\d{4}-\d\d-\d\d/.test(iso) ? Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso) : NaN;
  if (Number.isNaN(time)) throw new ArgumentError(`'${name}' must be a time such as 2025-03-01T14:30`);
  return time;
}
