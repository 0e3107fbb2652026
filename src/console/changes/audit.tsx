// Who did what with a plan.
import type { VNode } from "preact";
import type { PlanAuditLine } from "../../client/results/plans.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { Button } from "../ui/button.tsx";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceLink } from "../ui/device-link.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { DataTable } from "../ui/table.tsx";
import { fullTime } from "../ui/time.tsx";
import { counted, labelOf } from "../ui/words.ts";

type Row = PlanAuditLine & { key: string };

const COLUMNS: TableColumn<Row>[] = [
  { key: "time", label: "Time", width: 24, value: ({ time }) => time, cell: ({ time }) => fullTime(time) },
  { key: "user", label: "User", value: ({ user }) => user },
  { key: "action", label: "Action", value: ({ action }) => labelOf(action) },
  { key: "device", label: "Device", value: ({ id }) => id, cell: ({ id }) => id && <DeviceLink id={id} /> },
  {
    key: "detail",
    label: "Detail",
    kind: "prose",
    value: ({ message, comment, status }) => message ?? comment ?? status,
  },
];

export function AuditTrail({ id }: { id: string }): VNode {
  const limit = Number(param("limit")) || 200;
  const query = useQuery(
    async (signal) => {
      const lines = await api.runner<PlanAuditLine[]>("plan.audit", { kwarg: { id, limit }, signal });
      return lines.map((line, at) => ({ ...line, key: String(at) })).reverse();
    },
    [id, limit],
    { refreshOn: ({ tag }) => tag.startsWith(`salt/plan/${id}/`) },
  );
  return (
    <Loaded query={query} what="the audit trail">
      {(rows) => (
        <>
          <DataTable
            label="Audit trail"
            sortParam="order"
            rows={rows}
            columns={COLUMNS}
            rowKey={({ key }) => key}
            empty={<Message title="No lines">The master keeps them for keep_audit_days.</Message>}
          />
          {rows.length === limit && (
            <div class="row">
              <Button onClick={() => setParams({ limit: limit * 10 })}>Load earlier lines</Button>
              <span class="muted">These are the last {counted(limit, "line")}.</span>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
