// Stored jobs, newest first.
import type { VNode } from "preact";
import type { JobEntry } from "../../client/results/jobs.ts";
import { links } from "../app/links.ts";
import { hrefWith, param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import { may } from "../data/session.ts";
import { LinkButton } from "../ui/button.tsx";
import type { TableColumn } from "../ui/columns.ts";
import { SearchField, TextField } from "../ui/form.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { labelOf, numeral } from "../ui/words.ts";

const TYPING_MS = 150;
/** Returns and scheduled runs are not on the shared stream. */
const POLL_SECONDS = 5;
const TONES = { succeeded: "good", failed: "bad", "no return": "neutral", "not sent": "warn" } as const;

const COLUMNS: TableColumn<JobEntry>[] = [
  {
    key: "time",
    label: "Started",
    width: 9,
    value: ({ time }) => time,
    cell: ({ time }) => <Ago at={time} />,
  },
  {
    key: "fun",
    label: "Function",
    value: ({ fun }) => fun,
    cell: ({ jid, fun }) => <a href={links.job(jid)}>{fun}</a>,
  },
  {
    key: "arguments",
    label: "Arguments",
    kind: "prose",
    value: (job) => job.arguments,
    cell: (job) => (
      <>
        {job.dry_run && <Status tone="info">Dry run</Status>} <code>{job.arguments}</code>
      </>
    ),
  },
  {
    key: "target",
    label: "Target",
    kind: "code",
    width: 22,
    value: (job) => job.written_target ?? job.target,
  },
  { key: "devices", label: "Devices", kind: "number", value: ({ minions }) => minions },
  { key: "user", label: "By", value: byWhom },
  {
    key: "outcome",
    label: "Outcome",
    width: 14,
    value: ({ outcome }) => outcome,
    cell: ({ jid, outcome, not_sent }) =>
      outcome ? (
        <Status tone={TONES[outcome]}>{outcome === "no return" ? "No return yet" : labelOf(outcome)}</Status>
      ) : not_sent > 0 ? (
        <Status tone="warn">{numeral(not_sent)} not sent</Status>
      ) : (
        <a href={links.job(jid)}>See results</a>
      ),
  },
];

export function byWhom({ user, schedule }: JobEntry): string {
  return schedule === undefined ? user : `${user}: ${schedule}`;
}

export function PastJobs(): VNode {
  const filter = (name: string): { value: string; onInput: (text: string) => void } => ({
    value: param(name),
    onInput: (text: string) => setParams({ [name]: text, before: undefined }),
  });
  const [fun, user, minion] = ["fun", "user", "minion"].map((name) => param(name).trim());
  return (
    <>
      <div class="toolbar">
        <SearchField label="Filter by function" {...filter("fun")} />
        <TextField label="User" placeholder="Anyone" {...filter("user")} />
        <TextField label="Device" placeholder="Any device" {...filter("minion")} />
      </div>
      <JobList filter={{ fun, user, minion }} />
    </>
  );
}

/** Its page is the URL's `before`. With a `minion`, each outcome is the one there. */
export function JobList({ filter }: { filter: { fun?: string; user?: string; minion?: string } }): VNode {
  const [{ fun, user, minion }, before] = [filter, param("before")];
  const isFiltered = Boolean(fun || user || minion);
  const query = useQuery(
    async (signal) => {
      if (isFiltered) await pause(TYPING_MS, signal);
      return api.jobPage({ ...filter, before, signal });
    },
    [fun, user, minion, before],
    before ? {} : { refreshOn: ({ tag }) => tag.startsWith("salt/job/"), every: POLL_SECONDS },
  );
  return (
    <Loaded query={query} what="the jobs">
      {({ jobs, next }) => (
        <div class="stack jobs-list">
          <DataTable
            label="Jobs"
            rows={jobs}
            columns={COLUMNS}
            rowKey={({ jid }) => jid}
            empty={
              next ? (
                <Message title="None among the jobs searched so far">Go on to the older jobs.</Message>
              ) : (
                <Message
                  title={isFiltered ? "No stored job fits" : "No jobs are stored"}
                  action={<LinkButton href={links.run({ tgt: minion })}>Run a function</LinkButton>}
                >
                  The master keeps a job for as long as its <code>keep_jobs_seconds</code> says.
                  {(user || minion) && " A user or a device is found by its whole name."}
                </Message>
              )
            }
          />
          <div class="row">
            {before && <LinkButton href={hrefWith({ before: undefined })}>Newest jobs</LinkButton>}
            {next && <LinkButton href={hrefWith({ before: next })}>Older jobs</LinkButton>}
            {!may("jobs.list_jobs") && <span class="muted small">Your rules show only your own jobs.</span>}
          </div>
        </div>
      )}
    </Loaded>
  );
}
