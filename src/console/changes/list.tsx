// The plans, with those that wait for the user first.
import type { VNode } from "preact";
import type { PlanSummary } from "../../client/results/plans.ts";
import { links } from "../app/links.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { may } from "../data/session.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import { rowsWith } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { SearchField, Select } from "../ui/form.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { ChangesPage } from "./frame.tsx";
import { PLAN_LOOKS, planLook } from "./states.ts";
import type { ChangeLook } from "./states.ts";
import { lacks } from "./steps.ts";

type Row = PlanSummary & { id: string };

const PAGE = 50;
const FILTERS = {
  "": "Any status",
  to_approve: "To approve",
  ...Object.fromEntries(Object.entries(PLAN_LOOKS).map(([status, [label]]) => [status, label])),
};

const lookOf = (row: Row): ChangeLook =>
  row.to_approve && may("plan.approve")
    ? ["Needs your approval", "warn"]
    : planLook(row.status, row.approved_by.length, row.approvals_needed);

const COLUMNS: TableColumn<Row>[] = [
  {
    key: "message",
    label: "Plan",
    kind: "prose",
    value: (row) => row.message || row.id,
    cell: (row) => <a href={links.plan(row.id)}>{row.message || row.id}</a>,
  },
  {
    key: "status",
    label: "Status",
    width: 20,
    value: (row) => lookOf(row)[0],
    cell: (row) => <Status tone={lookOf(row)[1]}>{lookOf(row)[0]}</Status>,
  },
  {
    key: "devices",
    label: "Devices",
    kind: "number",
    value: ({ devices }) => Object.values(devices).reduce((a, b) => a + b, 0),
  },
  {
    key: "approvals",
    label: "Approvals",
    value: (row) => (row.approvals_needed > 0 ? `${row.approved_by.length} of ${row.approvals_needed}` : ""),
  },
  { key: "author", label: "Author", value: (row) => row.author },
  { key: "ticket", label: "Ticket", value: (row) => row.ticket },
  {
    key: "time",
    label: "Created",
    width: 10,
    value: (row) => row.time,
    cell: (row) => <Ago at={row.time} />,
  },
  { key: "id", label: "Id", kind: "code", value: (row) => row.id },
];

async function load(
  status: string,
  limit: number,
  signal: AbortSignal,
): Promise<{ rows: Row[]; hasMore: boolean }> {
  const list = (kwarg: object): Promise<Record<string, PlanSummary>> =>
    api.runner("plan.list", { kwarg: { limit, ...kwarg }, signal });
  const wanted = await list(status === "to_approve" ? { to_approve: true } : status ? { status } : {});
  const hasMore = Object.keys(wanted).length === limit;
  // One that waits for the user may be older than all of these.
  const older = hasMore && !status && may("plan.approve") ? await list({ to_approve: true }) : {};
  const rows = Object.entries({ ...wanted, ...older }).map(([id, plan]) => ({ ...plan, id }));
  if (may("plan.approve")) rows.sort((a, b) => Number(b.to_approve) - Number(a.to_approve));
  return { rows, hasMore };
}

export function PlanList(): VNode {
  const [status, text, limit] = [param("status"), param("q"), Number(param("limit")) || PAGE];
  const query = useQuery((signal) => load(status, limit, signal), [status, limit], {
    refreshOn: ({ tag }) => tag.startsWith("salt/plan_changed/"),
    every: 30,
  });
  const whyNot = lacks("plan.create");
  const create = whyNot ? (
    <Button icon="plus" whyNot={whyNot}>
      New plan
    </Button>
  ) : (
    <LinkButton kind="primary" icon="plus" href={links.newPlan()}>
      New plan
    </LinkButton>
  );
  const empty =
    status || text ? (
      <Message title="No plan matches" action={<LinkButton href={links.plans()}>Show all plans</LinkButton>}>
        Choose another status, or change the search.
      </Message>
    ) : (
      <Message title="No plans yet">
        A plan is a config change that is reviewed before it is applied. Start with “New plan”.
      </Message>
    );
  return (
    <ChangesPage tab="Plans" actions={create}>
      <div class="toolbar">
        <SearchField label="Search plans" value={text} onInput={(q) => setParams({ q })} />
        <Select
          label="Status"
          value={status}
          options={FILTERS}
          onChange={(to) => setParams({ status: to })}
        />
      </div>
      <Loaded query={query} what="the plans">
        {({ rows, hasMore }) => (
          <>
            <DataTable
              label="Plans"
              rows={rowsWith(rows, COLUMNS, text)}
              columns={COLUMNS}
              rowKey={({ id }) => id}
              empty={empty}
            />
            {hasMore && (
              <div class="row">
                <Button onClick={() => setParams({ limit: limit * 4 })}>Load older plans</Button>
                <span class="muted">Only the newest {counted(limit, "plan")} are shown and searched.</span>
              </div>
            )}
          </>
        )}
      </Loaded>
    </ChangesPage>
  );
}
