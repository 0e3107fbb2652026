// The columns of the device table, and the menu that chooses them.
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { own } from "../../base/values/value.ts";
import type { DeviceSummary } from "../../client/results/devices.ts";
import { param, setParams } from "../app/location.ts";
import { preference } from "../data/preference.ts";
import { Button } from "../ui/button.tsx";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceLink } from "../ui/device-link.tsx";
import { DeviceStateLabel, stateLook } from "../ui/device-state.tsx";
import { Checkbox, Form, TextField } from "../ui/form.tsx";
import { Menu } from "../ui/menu.tsx";
import { Ago } from "../ui/time.tsx";
import { labelOf } from "../ui/words.ts";

export type DeviceColumn = TableColumn<DeviceSummary> & { isTime?: boolean };

const GRAIN = "grain:";
const DEFAULT = "since,address,os,version,reason";
/** Stands for no choice of columns at all, since an empty parameter is none. */
const NONE = "name";

const time = (key: "since" | "last_refresh", label: string): DeviceColumn => ({
  key,
  label,
  width: 10,
  isTime: true,
  value: (row) => row[key],
  cell: (row) => <Ago at={row[key]} />,
});

const ALWAYS: DeviceColumn[] = [
  { key: "name", label: "Name", value: (row) => row.id, cell: (row) => <DeviceLink id={row.id} /> },
  {
    key: "state",
    label: "State",
    width: 14,
    value: (row) => stateLook(row.state).word,
    cell: (row) => <DeviceStateLabel state={row.state} />,
  },
];

const BUILT_IN: DeviceColumn[] = [
  time("since", "Since"),
  { key: "address", label: "Address", kind: "code", value: (row) => row.address },
  { key: "os", label: "OS", value: (row) => row.os },
  { key: "version", label: "Version", value: (row) => row.version },
  { key: "drift", label: "Drift", value: (row) => row.drift && labelOf(row.drift) },
  time("last_refresh", "Pillar refreshed"),
];
/** The widest, so it stands last. */
const REASON: DeviceColumn = { key: "reason", label: "Reason", kind: "prose", value: (row) => row.reason };

const remembered = preference("fleet-columns", DEFAULT);

export interface ChosenColumns {
  keys: string[];
  grains: string[];
  columns: DeviceColumn[];
}

/** Those in the URL, or else those last chosen in this browser. */
export function useColumns(): ChosenColumns {
  const inUrl = param("columns");
  const text = inUrl || remembered.value;
  useEffect(() => void (!inUrl && text !== DEFAULT && setParams({ columns: text })), [inUrl, text]);
  return useMemo(() => {
    const keys = [...new Set(text.split(","))].filter((key) => key !== NONE);
    const grains = keys.flatMap((key) => (key.startsWith(GRAIN) ? key.slice(GRAIN.length) : []));
    const ofGrains = grains.map((name): DeviceColumn => ({
      key: GRAIN + name,
      label: name,
      value: (row) => row.grains && own(row.grains, name),
    }));
    const chosen = (all: DeviceColumn[]): DeviceColumn[] => all.filter(({ key }) => keys.includes(key));
    return { keys, grains, columns: [...ALWAYS, ...chosen(BUILT_IN), ...ofGrains, ...chosen([REASON])] };
  }, [text]);
}

function choose(keys: string[]): void {
  const text = (remembered.value = keys.join(",") || NONE);
  setParams({ columns: text === DEFAULT ? undefined : text });
}

export function ColumnMenu({ chosen, grainNames }: { chosen: ChosenColumns; grainNames: string[] }): VNode {
  const { keys, columns } = chosen;
  const [grain, setGrain] = useState("");
  const add = (): void => {
    const names = grain.split(/[\s,]+/).filter(Boolean);
    choose([...new Set([...keys, ...names.map((name) => GRAIN + name)])]);
    setGrain("");
  };
  return (
    <Menu label="Columns" icon="columns">
      {[...BUILT_IN, REASON, ...columns.filter(({ key }) => key.startsWith(GRAIN))].map(({ key, label }) => (
        <Checkbox
          key={key}
          label={label}
          isChecked={keys.includes(key)}
          onChange={(isOn) => choose(isOn ? [...keys, key] : keys.filter((each) => each !== key))}
        />
      ))}
      <Form action={{ run: add }}>
        <TextField
          label="Any grain"
          value={grain}
          onInput={setGrain}
          suggestions={grainNames}
          placeholder="model"
          hint={grainNames.length === 0 && "Grains need a rule for grains.items."}
          required
        />
        <div class="row">
          <Button type="submit">Add</Button>
          <Button kind="quiet" onClick={() => choose(DEFAULT.split(","))}>
            Reset
          </Button>
        </div>
      </Form>
    </Menu>
  );
}
