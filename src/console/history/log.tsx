// The fleet's changes, newest first.
import type { VNode } from "preact";
import type { HistoryLog } from "../../client/results/history.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { masterNow } from "../data/clock.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import { Select, TextField } from "../ui/form.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { counted, numeral } from "../ui/words.ts";
import { backUpLink, isStored, targetInUrl, TYPING_MS } from "./data.ts";
import { HistoryPage, TargetFilter } from "./frame.tsx";
import { keyOf, LogEntry } from "./log-entry.tsx";

const SPANS = {
  "1h": "Last hour",
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  "520w": "All that is kept",
};
const FIRST = 100;
const MOST = 1000;

const isTime = (text: string): boolean => /^\d{4}-/.test(text) && !Number.isNaN(Date.parse(text));

export function ChangeLog(): VNode {
  const [since, until, user] = [param("since", "7d"), param("until"), param("user")];
  const limit = Math.min(Number(param("limit")) || FIRST, MOST);
  const kwarg = { ...targetInUrl(), since, limit, ...(until && { until }), ...(user && { user }) };
  const query = useQuery(
    async (signal) => {
      if (param("tgt") || isTime(since)) await pause(TYPING_MS, signal);
      return (await api.runnerOutcome<HistoryLog>("backup.log", { kwarg, signal })).value;
    },
    [JSON.stringify(kwarg)],
    { refreshOn: isStored },
  );
  const users = new Set([...(query.data?.users ?? []), user].filter(Boolean));
  const choose = (span: string): void =>
    setParams({ since: span || new Date(masterNow() - 86_400_000).toISOString(), until: undefined });
  return (
    <HistoryPage tab="Changes">
      <div class="toolbar">
        <Select
          label="When"
          value={isTime(since) ? "" : since}
          options={{ ...(!isTime(since) && { [since]: `Since ${since}` }), ...SPANS, "": "Between…" }}
          onChange={choose}
        />
        {isTime(since) && <TimeField label="From" name="since" />}
        {(isTime(since) || until) && <TimeField label="To" name="until" />}
        <TargetFilter />
        <Select
          label="Author"
          value={user}
          options={{ "": "Anyone", ...Object.fromEntries([...users].map((each) => [each, each])) }}
          onChange={(chosen) => setParams({ user: chosen })}
        />
      </div>
      <Loaded query={query} what="the changes">
        {({ changes, total, notes }) => (
          <>
            {total > changes.length && (
              <Note
                action={limit < MOST && <Button onClick={() => setParams({ limit: MOST })}>Show more</Button>}
              >
                These are the newest {numeral(changes.length)} of {counted(total, "change")}. Narrow the time,
                the target or the author to see others.
              </Note>
            )}
            {changes.length > 0 ? (
              <ul class="card history-log" aria-label="Changes">
                {changes.map((change) => (
                  <LogEntry key={keyOf(change)} change={change} />
                ))}
              </ul>
            ) : (
              <div class="card">
                <Message
                  title="No changes are recorded"
                  action={<LinkButton href={backUpLink()}>Back up devices</LinkButton>}
                >
                  Choose a longer time, or a wider filter. A change is recorded only once its device has a
                  backup.
                </Message>
              </div>
            )}
            {notes.map((note) => (
              <Note>{note}</Note>
            ))}
          </>
        )}
      </Loaded>
    </HistoryPage>
  );
}

/** It shows the browser's zone, and the URL has UTC, so that a link means the same time to everyone. */
function TimeField({ label, name }: { label: string; name: string }): VNode {
  const at = new Date(param(name));
  const local = isTime(param(name)) ? new Date(at.getTime() - at.getTimezoneOffset() * 60_000) : undefined;
  const change = (text: string): void => {
    if (isTime(text)) setParams({ [name]: new Date(text).toISOString() });
    else if (name === "until") setParams({ until: undefined });
  };
  return (
    <TextField
      label={label}
      type="datetime-local"
      value={local?.toISOString().slice(0, 16) ?? ""}
      onInput={change}
    />
  );
}
