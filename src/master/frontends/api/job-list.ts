// Stored jobs, a page at a time, for a user who may see all of them or only their own.
import { setImmediate as nextTurn } from "node:timers/promises";
import { globMatch } from "../../../base/glob.ts";
import { startOf } from "../../../base/jid.ts";
import { listSome } from "../../../base/list-some.ts";
import { dumpJson } from "../../../base/values/json.ts";
import type { Value } from "../../../base/values/value.ts";
import type { JobEntry, JobFilter, JobPage } from "../../../client/results/jobs.ts";
import type { Call } from "../../../protocol/job.ts";
import type { JobRecord } from "../../store/job-store.ts";
import { outcomeOf } from "../../workflows/runners/jobs.ts";
import type { RequestContext } from "./context.ts";
import { effectByName } from "./functions.ts";

const SEARCH_MS = 1000;
/** How long a search may keep the master from its other work. */
const TURN_MS = 10;
const TEXT_LENGTH = 200;
const SECOND_DIGITS = 14;
/** These make a dry run of whatever they are given. */
const DRY_EXECUTORS = ["plan", "drift"];

export async function jobPage(
  { master, access, gone }: RequestContext,
  { limit, before = "9", fun, user, minion }: JobFilter & { limit: number },
): Promise<JobPage> {
  const seesAll = access.mayOnMaster("runner", "jobs.list_jobs");
  const part = /[*?[]/.test(fun ?? "") ? undefined : fun;
  const isWanted = (record: JobRecord): boolean =>
    (!user || record.user === user) &&
    (!fun || record.calls.some((call) => (part ? call.fun.includes(part) : globMatch(fun, call.fun)))) &&
    (!minion || record.minions.includes(minion)) &&
    (seesAll || access.owns(record));
  const texts = [minion, part, user, !seesAll && access.user].filter((text) => typeof text === "string");
  const { store } = master.jobs;
  const [jobs, began] = [[] as JobEntry[], performance.now()];
  let [turn, last] = [began, before];
  for await (const [jid, record] of store.newestFirst(before, texts)) {
    // At the end of a second, so that `next` names no job of another user's.
    const second = last.slice(0, SECOND_DIGITS);
    if (turn - began > SEARCH_MS && !jid.startsWith(second)) return { jobs, next: `${second}000000` };
    last = jid;
    if (record && isWanted(record)) {
      if (jobs.length === limit) return { jobs, next: jobs.at(-1)!.jid };
      const entry = entryOf(record);
      const id = minion ?? (record.minions.length === 1 ? record.minions[0] : undefined);
      if (id)
        entry.outcome = record.away.includes(id) ? "not sent" : outcomeOf(await store.returnOf(jid, id));
      jobs.push(entry);
    }
    if (performance.now() - turn > TURN_MS) turn = await nextTurn().then(() => performance.now());
    if (gone.aborted) break;
  }
  return { jobs, next: null };
}

export function entryOf({
  jid,
  calls,
  tgt,
  tgt_type,
  user,
  schedule,
  metadata: written,
  ...record
}: JobRecord): JobEntry {
  return {
    jid,
    time: startOf(jid).toISOString(),
    fun: calls.map(({ fun }) => fun).join(", "),
    arguments: cut(calls.flatMap(wordsOf).join(" ")),
    target: cut(typeof tgt === "string" ? tgt : listSome(tgt)),
    tgt_type,
    ...(typeof written?.tgt === "string" && { written_target: cut(written.tgt) }),
    ...(typeof written?.tgt_type === "string" && { written_type: cut(written.tgt_type) }),
    user,
    ...(schedule !== undefined && { schedule }),
    dry_run:
      record.isDryRun ??
      (DRY_EXECUTORS.includes(record.module_executors?.[0] ?? "") || calls.every(isDryRun)),
    minions: record.minions.length,
    not_sent: record.away.length,
  };
}

/** To a function that has no dry run, `test=True` may be just another keyword. */
function isDryRun({ fun, typed = [], kwarg }: Call): boolean {
  const isAsked = kwarg?.test === true || typed.some((word) => /^test=(True|true)$/.test(word));
  return isAsked && effectByName(fun) === "dry_run";
}

function wordsOf({ typed = [], arg = [], kwarg = {} }: Call): string[] {
  const text = (value: Value): string => (typeof value === "string" ? value : dumpJson(value));
  return [
    ...typed,
    ...arg.map(text),
    ...Object.entries(kwarg).map(([name, value]) => `${name}=${text(value)}`),
  ];
}

function cut(text: string): string {
  return text.length > TEXT_LENGTH ? `${text.slice(0, TEXT_LENGTH).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
