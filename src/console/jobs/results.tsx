// A job's results, grouped or as a table.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { sortedNaturally } from "../../base/values/key-order.ts";
import type { Value } from "../../base/values/value.ts";
import { rowsByLayouts } from "../../tables/device-rows.ts";
import type { FunctionLayout } from "../../tables/device-rows.ts";
import { ERROR, NOTE } from "../../tables/flatten.ts";
import type { FlatRow } from "../../tables/flatten.ts";
import { cellText } from "../../tables/table.ts";
import { param, setParams } from "../app/location.ts";
import { Button } from "../ui/button.tsx";
import { rowsWith, saveCsv } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceLink, DeviceList } from "../ui/device-link.tsx";
import { Choice, SearchField } from "../ui/form.tsx";
import { Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { cutShort, DataTable } from "../ui/table.tsx";
import { counted, numeral } from "../ui/words.ts";
import type { ShownJob, Silence } from "./outcomes.ts";
import { ResultView } from "./result.tsx";

const [FIRST_GROUPS, MORE_GROUPS] = [20, 50];
const MAX_COLUMNS = 100;

export const SILENCES: Record<Silence, { tone: Tone; word: string; why: string }> = {
  no_return: {
    tone: "bad",
    word: "Never returned",
    why: "The job was sent, and no result has come. It may have run: look at the device before you run it again.",
  },
  not_sent: {
    tone: "warn",
    word: "Not sent",
    why: "Its proxy was away, or did not answer, so the job did not run there.",
  },
  waiting: { tone: "busy", word: "Waiting", why: "No result has come yet." },
};

type Props = { shown: ShownJob };
type Row = FlatRow & { key: string };

export function Results(props: Props): VNode {
  return param("view") === "table" ? <ResultTable {...props} /> : <ResultGroups {...props} />;
}

function ViewChoice(): VNode {
  return (
    <Choice
      label="Show the results"
      value={param("view") === "table" ? "table" : ""}
      options={{ "": "Grouped", table: "Table" }}
      onChange={(view) => setParams({ view })}
    />
  );
}

function ResultGroups({ shown: { outcomes } }: Props): VNode {
  const [limit, setLimit] = useState(FIRST_GROUPS);
  const groups = outcomes.groups();
  const [shown, hidden] = [groups.slice(0, limit), groups.slice(limit)];
  const hiddenFailures = hidden.filter(({ hasFailed }) => hasFailed).length;
  const returned = (hasFailed: boolean): VNode[] =>
    shown
      .filter((group) => group.hasFailed === hasFailed)
      .map(({ number, ids, notice, value }) => (
        <Group
          key={number}
          tone={hasFailed ? "bad" : "good"}
          word={hasFailed ? "Failed" : "Succeeded"}
          ids={ids}
        >
          <>
            {notice && <Note>{notice}</Note>}
            <ResultView value={value} />
          </>
        </Group>
      ));
  return (
    <>
      <div class="toolbar">
        <ViewChoice />
      </div>
      {returned(true)}
      {Object.entries(SILENCES).map(([silence, { why, ...look }]) => (
        <Group key={silence} {...look} ids={outcomes.idsThatAre(silence as Silence)}>
          <p class="muted">{why}</p>
        </Group>
      ))}
      {returned(false)}
      {hidden.length > 0 && (
        <div class="row">
          <Button onClick={() => setLimit(limit + MORE_GROUPS)}>Show more</Button>
          <span class="muted">
            {counted(hidden.length, "other result")} not shown
            {hiddenFailures > 0 && `, with ${counted(hiddenFailures, "failure")}`}. The table has them all.
          </span>
        </div>
      )}
    </>
  );
}

function Group({
  tone,
  word,
  ids,
  children,
}: {
  tone: Tone;
  word: string;
  ids: string[];
  children: VNode;
}): VNode | null {
  const sorted = useMemo(() => sortedNaturally(ids), [ids, ids.length]);
  if (ids.length === 0) return null;
  return (
    <div class="card jobs-group">
      <div class="jobs-group-head">
        <h2>
          <Status tone={tone}>
            {word}: {counted(ids.length, "device")}
          </Status>
        </h2>
        <DeviceList ids={sorted} />
      </div>
      <div class="stack">{children}</div>
    </div>
  );
}

function ResultTable({ shown }: Props): VNode {
  const { job, outcomes } = shown;
  const silences = Object.keys(SILENCES).map((silence) => outcomes.idsThatAre(silence as Silence).length);
  const { rows, columns } = useMemo(() => tableOf(shown), [outcomes.returns.size, ...silences]);
  const shownColumns = useMemo(() => columns.slice(0, MAX_COLUMNS), [columns]);
  // Results may hold secrets that no mask knows, so what is looked for stays out of the URL.
  const [text, setText] = useState("");
  const found = useMemo(() => rowsWith(rows, columns, text), [rows, text]);
  return (
    <>
      <div class="toolbar">
        <ViewChoice />
        <SearchField label="Filter the rows" value={text} onInput={setText} />
        <span class="muted grow" role="status">
          {text && `${numeral(found.length)} of `}
          {counted(rows.length, "row")}
          {columns.length > MAX_COLUMNS && `. Only the export has all ${numeral(columns.length)} columns.`}
        </span>
        <Button icon="download" onClick={() => saveCsv(job.jid, found, columns)}>
          Export
        </Button>
      </div>
      <DataTable
        label="Results"
        rows={found}
        columns={shownColumns}
        rowKey={({ key }) => key}
        empty={<Message title="No row holds that">Try fewer words.</Message>}
      />
    </>
  );
}

function tableOf({ calls, layouts, outcomes }: ShownJob): { rows: Row[]; columns: TableColumn<Row>[] } {
  const returns = new Map<string, Value>([...outcomes.returns].map(([id, each]) => [id, each.return]));
  for (const [id, silence] of outcomes.silent) returns.set(id, `${SILENCES[silence].word}.`);
  const failed = new Set([...outcomes.idsThatFailed(true), ...outcomes.silent.keys()]);
  const given = layouts.map((layout) => (layout ?? undefined) as FunctionLayout | undefined);
  const flat = rowsByLayouts({ calls, returns, failed }, given);
  const rows = flat.rows.map((row, at): Row => ({ ...row, key: String(at) }));
  const columns = [...flat.columns].map(([key, at]): TableColumn<Row> => {
    const value = ({ cells }: Row): Value | undefined => cells[at];
    if (key !== "minion") return { key, label: key, value };
    return { key, label: "Device", value, cell: (row) => <DeviceLink id={cellText(value(row))} /> };
  });
  const toneOf = ({ cells: [id] }: Row): Tone => {
    const silence = outcomes.silent.get(cellText(id));
    return silence ? SILENCES[silence].tone : "bad";
  };
  if (rows.some(({ note }) => note)) columns.push({ key: NOTE, label: NOTE, value: ({ note }) => note });
  // Beside the device, where no scrolling hides it.
  if (rows.some(({ error }) => error))
    columns.splice(1, 0, {
      key: ERROR,
      label: ERROR,
      width: 24,
      value: ({ error }) => error,
      cell: (row) => row.error && <Status tone={toneOf(row)}>{cutShort(row.error)}</Status>,
    });
  return { rows, columns };
}
