import { ArgumentError, CommandError } from "../../../base/errors.ts";
import { globMatch } from "../../../base/glob.ts";
import { listSome } from "../../../base/list-some.ts";
import { isMapping, mapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { describeCalls } from "../../../protocol/job.ts";
import type { JobResult } from "../../../protocol/job.ts";
import { fn } from "../../../runtime/fn.ts";
import { startOf } from "../../../base/jid.ts";
import { getOrCreate, isListed } from "../../../base/maps.ts";
import type { JobRecord } from "../../store/job-store.ts";
import { streamed } from "./runner.ts";
import type { Runner } from "./runner.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const jobs: Runner<Pick<JobServices, "jobs" | "keys">> = (run, { jobs, keys }) => {
  const { store } = jobs;
  const recordOf = async (jid: string): Promise<JobRecord> => {
    const record = await store.get(jid);
    if (!record) throw new CommandError(`there is no job ${jid}; it may have expired (keep_jobs_seconds)`);
    return record;
  };
  return {
    list_jobs: fn(
      {
        doc:
          "The stored jobs, oldest first. Each search takes globs; times are ISO 8601, in UTC unless they say otherwise. " +
          "With `minion`, only those that were sent to that id, however they were targeted, each with its Outcome there.",
        example: "brine-run jobs.list_jobs minion=r1 --out=table",
        params: {
          search_function: "names?",
          search_target: "names?",
          start_time: "text?",
          end_time: "text?",
          minion: "text?",
        },
      },
      async ({ search_function, search_target, start_time, end_time, minion }) => {
        const from = parseTime("start_time", start_time) ?? -Infinity;
        const until = parseTime("end_time", end_time) ?? Infinity;
        const found = new Map<string, Mapping>();
        for await (const record of store.all()) {
          const started = startOf(record.jid).getTime();
          if (started < from || started > until || !anyMatch(search_target, [record.tgt].flat())) continue;
          const functions = record.calls.map(({ fun }) => fun);
          if (!anyMatch(search_function, functions)) continue;
          if (minion === undefined) found.set(record.jid, summary(record));
          else if (record.minions.includes(minion) && !record.away.includes(minion))
            found.set(record.jid, { ...summary(record), Outcome: outcomeOf(undefined) });
        }
        if (minion === undefined) return mapping(found);
        if (found.size === 0 && !keys.isAccepted(minion))
          throw new CommandError(`there is no minion ${minion}; give one whole id`);
        for await (const [jid, result] of store.returnsFrom(minion, [...found.keys()]))
          found.get(jid)!.Outcome = outcomeOf(result);
        return mapping(found);
      },
    ),

    list_job: fn(
      { doc: "One job, with its minions and their returns.", params: { jid: "text" } },
      async ({ jid }) => {
        const record = await recordOf(jid);
        async function* results(): AsyncGenerator<[string, Value]> {
          for await (const [id, result] of store.eachReturn(record)) yield [id, { ...result }];
        }
        return describeJob(record, await streamed(run, results(), ["Result"]));
      },
    ),

    lookup_jid: fn(
      {
        doc: "What each minion returned for a job. With missing=True, those that have not returned are named too. It fails if the job failed on a minion, or was not sent to one.",
        params: {
          jid: "text",
          returned: { type: "boolean", default: true },
          missing: { type: "boolean", default: false },
        },
      },
      async ({ jid, returned, missing }) => {
        const record = await recordOf(jid);
        const [silent, failed] = [new Set(record.minions), [] as string[]];
        async function* shown(): AsyncGenerator<[string, Value]> {
          for await (const [id, result] of store.eachReturn(record)) {
            silent.delete(id);
            if (result.retcode !== 0) failed.push(id);
            run.outputter ??= result.out;
            if (returned) yield [id, result.return];
          }
          if (missing) for (const id of silent) yield [id, "Minion did not return"];
        }
        const found = await streamed(run, shown());
        if (failed.length + record.away.length > 0) run.retcode = 1;
        const unreturned = [...silent].filter((id) => !isListed(record.away, id));
        run.notice = Object.entries({
          Failed: failed,
          "Not sent to": record.away,
          "No return yet": unreturned,
        })
          .flatMap(([label, ids]) => (ids.length > 0 ? `${label}: ${listSome(ids)}.` : []))
          .join(" ");
        return found;
      },
    ),

    active: fn({ doc: "The jobs that minions are running now." }, async () => {
      const running = new Map<string, { job: Mapping; on: Value[] }>();
      for (const [id, answer] of await jobs.waits.ask(
        keys.accepted(),
        { fun: "saltutil.running" },
        run.timeout,
      )) {
        for (const job of Array.isArray(answer.return) ? answer.return.filter(isMapping) : []) {
          const { on } = getOrCreate(running, String(job.jid), () => ({ job, on: [] }));
          on.push(mapping([[id, job.pid ?? null]]));
        }
      }
      const active: [string, Value][] = [];
      for (const [jid, { job, on }] of running) {
        const record = await store.get(jid);
        if (!record && job.user === "master") continue;
        const about = record ? summary(record) : { Function: job.fun ?? null, Arguments: job.arg ?? [] };
        const Returned: string[] = [];
        if (record) for await (const [id] of store.eachReturn(record)) Returned.push(id);
        active.push([jid, { ...about, Running: on, Returned }]);
      }
      return mapping(active);
    }),
  };
};

export function describeJob(record: JobRecord, Result: Mapping): Mapping {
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
    ...(record.commits && { Commits: record.commits }),
    StartTime,
  };
}

export function outcomeOf(result: JobResult | undefined): "succeeded" | "failed" | "no return" {
  return !result ? "no return" : result.retcode === 0 ? "succeeded" : "failed";
}

function anyMatch(patterns: string[] | undefined, texts: string[]): boolean {
  return patterns?.some((pattern) => texts.some((text) => globMatch(pattern, text))) ?? true;
}

function parseTime(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const iso = text.replace(" ", "T");
  const time = /^\d{4}-\d\d-\d\d/.test(iso) ? Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso) : NaN;
  if (Number.isNaN(time)) throw new ArgumentError(`'${name}' must be a time such as 2025-03-01T14:30`);
  return time;
}
