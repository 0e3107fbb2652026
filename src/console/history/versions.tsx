// A device's versions, as a table and as a choice.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { StoredVersion } from "../../client/results/history.ts";
import { setParams } from "../app/location.ts";
import type { TableColumn } from "../ui/columns.ts";
import { Select } from "../ui/form.tsx";
import { Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago, fullTime } from "../ui/time.tsx";
import { Counts, How, howOf, whoOf, whyOf } from "./author.tsx";
import { versionLink } from "./data.ts";

export interface DeviceVersions {
  id: string;
  /** Oldest first, and never empty. */
  versions: StoredVersion[];
}

export const VERSION_COLUMNS: TableColumn<StoredVersion>[] = [
  {
    key: "time",
    label: "Changed",
    width: 10,
    value: ({ time }) => Date.parse(time),
    cell: ({ time }) => <Ago at={time} />,
  },
  { key: "user", label: "Author", value: whoOf },
  { key: "source", label: "How", value: howOf, cell: (row) => <How author={row} /> },
  {
    key: "size",
    label: "Diff",
    width: 10,
    value: ({ added = 0, removed = 0 }) => added + removed,
    cell: (row) => <Counts {...row} />,
  },
  { key: "lines", label: "Lines", kind: "number", value: ({ lines }) => lines },
  {
    key: "message",
    label: "Message",
    kind: "prose",
    value: (row) => row.error ?? whyOf(row),
    cell: (row) =>
      row.error ? (
        <Status tone="bad">{row.error}</Status>
      ) : row.partial ? (
        <Status tone="warn">Partial backup</Status>
      ) : (
        whyOf(row)
      ),
  },
];

export function VersionTable({ id, versions }: DeviceVersions): VNode {
  const rows = useMemo(() => [...versions].reverse(), [versions]);
  const columns = useMemo(
    (): TableColumn<StoredVersion>[] => [
      {
        key: "version",
        label: "Version",
        width: 10,
        value: ({ version }) => version,
        cell: ({ version }) => <a href={versionLink(id, version)}>Version {version}</a>,
      },
      ...VERSION_COLUMNS,
    ],
    [id],
  );
  const dropped = rows[0]!.version - rows.length;
  return (
    <>
      <DataTable
        label={`Versions of ${id}`}
        rows={rows}
        columns={columns}
        rowKey={({ version }) => String(version)}
        empty={null}
      />
      {dropped > 0 && (
        <Note>
          Only {rows.length} of {rows[0]!.version} versions are still kept. To keep more from now on, raise{" "}
          <code>keep_backups</code> on the master.
        </Note>
      )}
    </>
  );
}

/** It sets the URL's parameter `name`. */
export function VersionChoice(props: {
  label: string;
  name: string;
  versions: StoredVersion[];
  value?: number;
}): VNode {
  const { label, name, versions, value } = props;
  // Keys that are plain numbers would be put in rising order.
  const options = [...versions]
    .reverse()
    .map(({ version, time }): [string, string] => [`v${version}`, `v${version} · ${fullTime(time)}`]);
  return (
    <Select
      label={label}
      value={`v${value}`}
      options={Object.fromEntries(options)}
      onChange={(chosen) => setParams({ [name]: chosen.slice(1), line: undefined })}
    />
  );
}

export function VersionAbout({ version }: { version: StoredVersion }): VNode {
  if (version.source === "unknown") return <p class="history-about">{version.comment}</p>;
  const words = [whoOf(version), whyOf(version), version.comment].filter(Boolean);
  return (
    <p class="history-about">
      <How author={version} />
      {words.map((text) => ` · ${text}`)}
    </p>
  );
}
