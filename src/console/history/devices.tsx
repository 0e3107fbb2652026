// Every device that has a backup, also one whose key is gone.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { sortedNaturally } from "../../base/values/key-order.ts";
import type { StoredVersion } from "../../client/results/history.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { LinkButton } from "../ui/button.tsx";
import { rowsWith } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { SearchField } from "../ui/form.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { backUpLink, isStored } from "./data.ts";
import { HistoryLink, HistoryPage } from "./frame.tsx";
import { VERSION_COLUMNS } from "./versions.tsx";

type Row = StoredVersion & { id: string };

const COLUMNS: TableColumn<Row>[] = [
  { key: "id", label: "Device", value: ({ id }) => id, cell: ({ id }) => <HistoryLink id={id} /> },
  { key: "version", label: "Version", kind: "number", value: ({ version }) => version },
  {
    key: "checked",
    label: "Last read",
    width: 10,
    value: ({ checked }) => Date.parse(checked),
    cell: ({ checked }) => <Ago at={checked} />,
  },
  ...VERSION_COLUMNS,
];
const SEARCHED = COLUMNS.filter(({ key }) => ["id", "user", "message"].includes(key));

export function BackedUpDevices(): VNode {
  const query = useQuery(
    async (signal) => {
      const newest = await api.runner<Record<string, StoredVersion>>("backup.list", { signal });
      return sortedNaturally(Object.keys(newest)).map((id): Row => ({ ...newest[id]!, id }));
    },
    [],
    // A backup that finds nothing new has no event.
    { refreshOn: isStored, every: 120 },
  );
  const filter = param("q");
  const rows = useMemo(() => rowsWith(query.data ?? [], SEARCHED, filter), [query.data, filter]);
  return (
    <HistoryPage tab="Devices">
      <div class="toolbar">
        <SearchField label="Filter the devices" value={filter} onInput={(q) => setParams({ q })} />
      </div>
      <Loaded query={query} what="the backups">
        {() => (
          <DataTable
            label="Devices with backups"
            rows={rows}
            columns={COLUMNS}
            rowKey={({ id }) => id}
            empty={
              <Message
                title={filter ? "No such device has a backup" : "No device has a backup"}
                action={<LinkButton href={backUpLink()}>Back up devices</LinkButton>}
              >
                A device's history begins with its first <code>net.backup</code>.
              </Message>
            }
          />
        )}
      </Loaded>
    </HistoryPage>
  );
}
