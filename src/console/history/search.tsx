// Lines in the newest config of each device. The master matches and marks them, so no pattern runs in the page.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { resultOrUndefined } from "../../base/errors.ts";
import type { SearchRow } from "../../client/results/history.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import { userName } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import type { TableColumn } from "../ui/columns.ts";
import { Visible } from "../ui/diff.tsx";
import { Checkbox, Form, SearchField } from "../ui/form.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { counted } from "../ui/words.ts";
import { isStored, targetInUrl, TYPING_MS, versionLink } from "./data.ts";
import { HistoryPage, TargetFilter } from "./frame.tsx";
import { Marked } from "./lines.tsx";

const MOST_LINES = 10_000;
/** So much of a long line is shown before its first match. */
const LEAD = 40;

const lineOf = (row: SearchRow): number | undefined => ("line" in row ? row.line : undefined);

const COLUMNS: TableColumn<SearchRow>[] = [
  {
    key: "device",
    label: "Device",
    value: ({ minion }) => minion,
    cell: (row) => (
      <a href={versionLink(row.minion, row.version, "text", { line: lineOf(row) })}>{row.minion}</a>
    ),
  },
  { key: "line", label: "Line", kind: "number", value: lineOf },
  {
    key: "text",
    label: "Text",
    kind: "code",
    width: 70,
    value: (row) => ("text" in row ? row.text : row.error),
    cell: (row) => <Match row={row} />,
  },
  {
    key: "section",
    label: "Section",
    kind: "code",
    value: (row) => ("section" in row ? row.section : ""),
    cell: (row) => "section" in row && <Visible text={row.section} />,
  },
];

function Match({ row }: { row: SearchRow }): VNode {
  if ("error" in row) return <Status tone="bad">{row.error}</Status>;
  const { minion, version, line, text, marks = [] } = row;
  const cut = Math.max(0, (marks[0]?.[0] ?? 0) - LEAD);
  return (
    <a class="history-match" href={versionLink(minion, version, "text", { line })} tabIndex={-1}>
      {cut > 0 && "…"}
      <Marked text={text.slice(cut)} marks={marks.map(([start, end]) => [start - cut, end - cut])} />
    </a>
  );
}

export function ConfigSearch(): VNode {
  // It may be a secret, so it is kept for this tab and this user, and not in the URL.
  const key = `brine.search.${userName.value}`;
  const [pattern, setPattern] = useState(() => resultOrUndefined(() => sessionStorage.getItem(key)) ?? "");
  const [typed, setTyped] = useState(pattern);
  const [regex, isExact] = [param("regex") !== "", param("case") !== ""];
  const kwarg = { ...targetInUrl(), pattern, regex, ignorecase: !isExact, marks: true, limit: MOST_LINES };
  const query = useQuery(
    async (signal) => {
      if (!pattern) return undefined;
      if (param("tgt")) await pause(TYPING_MS, signal);
      return api.runnerOutcome<SearchRow[]>("backup.search", { kwarg, signal });
    },
    [JSON.stringify(kwarg)],
    // A pattern that was stopped as too slow is not run again unasked.
    { refreshOn: (event): boolean => isStored(event) && query.data !== undefined && !query.error },
  );
  const run = (): void => {
    resultOrUndefined(() => sessionStorage.setItem(key, typed));
    if (typed === pattern) query.reload();
    else setPattern(typed);
  };
  const flag = (name: string) => (on: boolean) => setParams({ [name]: on ? 1 : undefined });
  return (
    <HistoryPage tab="Search">
      <Form action={{ run }}>
        <div class="toolbar">
          <SearchField label="Text to find" value={typed} onInput={setTyped} />
          <Button kind="primary" type="submit">
            Search
          </Button>
          <Checkbox label="Regex" isChecked={regex} onChange={flag("regex")} />
          <Checkbox label="Match case" isChecked={isExact} onChange={flag("case")} />
          <TargetFilter />
        </div>
      </Form>
      <Loaded query={query} what="the matches">
        {(found) =>
          found ? (
            <Matches rows={found.value} notice={found.notice} />
          ) : (
            <Message icon="search" title="Search the newest backup of every device">
              Give a part of a line, such as <code>ntp server</code>, or a regular expression in Python's
              dialect. Secrets are masked first, so none can be found.
            </Message>
          )
        }
      </Loaded>
    </HistoryPage>
  );
}

function Matches({ rows, notice }: { rows: SearchRow[]; notice?: string }): VNode {
  const lines = rows.filter((row) => "line" in row);
  const devices = new Set(lines.map(({ minion }) => minion));
  return (
    <>
      {notice?.split("\n").map((note) => (
        <Note>{note}</Note>
      ))}
      {lines.length < rows.length && (
        <Note tone="bad">{counted(rows.length - lines.length, "config")} could not be searched.</Note>
      )}
      <p class="muted" role="status">
        {counted(lines.length, "line")} on {counted(devices.size, "device")}
      </p>
      <DataTable
        label="Matches"
        rows={rows}
        columns={COLUMNS}
        rowKey={(row) => `${row.minion} ${lineOf(row)}`}
        empty={
          <Message title="No line matches">
            Try fewer words or a wider target. A secret is never found.
          </Message>
        }
      />
    </>
  );
}
