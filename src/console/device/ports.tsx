// A device's ports, with their traffic while the tab is watched.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { DeviceSummary } from "../../client/results/devices.ts";
import { hrefWith, param, setParams } from "../app/location.ts";
import { LinkButton } from "../ui/button.tsx";
import { rowsWith } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { Choice, SearchField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { clockTime } from "../ui/time.tsx";
import { numeral } from "../ui/words.ts";
import { known, rateText, Traffic } from "./rates.ts";
import type { PortCounters, RatePoint } from "./rates.ts";
import { Read, useReading } from "./reading.tsx";
import type { ReadingQuery } from "./reading.tsx";
import { TrafficPlot } from "./traffic-plot.tsx";

type Port = { is_up: boolean; is_enabled: boolean; description: string; speed: number };
type Addresses = Record<string, Record<string, { prefix_length: number }> | null>;
type PortRow = {
  name: string;
  port?: Port;
  addresses: string;
  rate?: RatePoint;
  errors?: bigint;
  newErrors: number;
};

const INTERVALS: Record<string, string> = { 2: "Every 2 s", 5: "5 s", 30: "30 s" };
/** Beyond the interval: the longest rest that a slow device is given between readings. */
const REST_MS = 10_000;

const stateOf = ({ port }: PortRow): string =>
  !port ? "" : !port.is_enabled ? "Disabled" : port.is_up ? "Up" : "Down";
const rateColumn = (key: "in" | "out", label: string): TableColumn<PortRow> => ({
  ...{ key, label, kind: "number", width: 10 },
  value: ({ rate }) => rate?.[key],
  cell: ({ rate }) => (typeof rate?.[key] === "number" ? rateText(rate[key]) : <span class="muted">–</span>),
});

const COLUMNS: TableColumn<PortRow>[] = [
  {
    ...{ key: "port", label: "Port", value: ({ name }) => name },
    cell: ({ name }) => (
      <a href={hrefWith({ port: name })} onClick={() => scrollTo(0, 0)}>
        {name}
      </a>
    ),
  },
  {
    ...{ key: "state", label: "State", value: stateOf, width: 10 },
    cell: (row) =>
      row.port && (
        <Status tone={!row.port.is_enabled ? "neutral" : row.port.is_up ? "good" : "bad"}>
          {stateOf(row)}
        </Status>
      ),
  },
  {
    ...{ key: "speed", label: "Speed", kind: "number", width: 9 },
    value: ({ port }) => (port && port.speed > 0 ? port.speed : null),
    cell: ({ port }) => port && port.speed > 0 && rateText(port.speed * 1e6),
  },
  { key: "description", label: "Description", kind: "prose", value: ({ port }) => port?.description },
  { key: "addresses", label: "Addresses", kind: "code", width: 18, value: ({ addresses }) => addresses },
  rateColumn("in", "In"),
  rateColumn("out", "Out"),
  {
    ...{ key: "errors", label: "Errors", kind: "number", width: 11, value: ({ errors }) => errors },
    cell: ({ errors, newErrors }) => {
      const all = errors?.toLocaleString("en");
      if (newErrors > 0) return <Status tone="warn">{`${all ?? ""} (+${numeral(newErrors)})`}</Status>;
      return all ?? <span class="muted">–</span>;
    },
  },
];

export function Ports({ device }: { device: DeviceSummary }): VNode {
  const every = Object.hasOwn(INTERVALS, param("every")) ? param("every") : "5";
  const ports = useReading<Record<string, Port>>(device, "net.interfaces", 15);
  const addresses = useReading<Record<string, Addresses>>(device, "net.ipaddrs", 120);
  const counters = useReading<Record<string, PortCounters>>(device, "net.interfaces_counters", Number(every));
  const traffic = useTraffic(counters, 1000 * Number(every), device.since);
  const readings = [ports, counters, addresses];
  const rows = useMemo(() => {
    const names = new Set(readings.flatMap(({ taken }) => Object.keys(taken?.value ?? {})));
    return [...names].map((name): PortRow => {
      const { points = [], newErrors = 0 } = traffic.ports.get(name) ?? {};
      const { rx_errors, tx_errors } = counters.taken?.value[name] ?? {};
      const errors = [rx_errors, tx_errors].flatMap((count) => known(count) ?? []);
      return {
        ...{ name, newErrors, port: ports.taken?.value[name], rate: points.at(-1) },
        addresses: Object.values(addresses.taken?.value[name] ?? {})
          .flatMap((family) =>
            Object.entries(family ?? {}).map(([ip, { prefix_length }]) => `${ip}/${prefix_length}`),
          )
          .join(", "),
        errors: errors.length > 0 ? errors.reduce((a, b) => a + b) : undefined,
      };
    });
  }, [...readings.map(({ taken }) => taken), counters.query.isStale]);
  const [search, chosen] = [param("q"), param("port")];
  const shown = useMemo(() => rowsWith(rows, COLUMNS, search), [rows, search]);
  // Whichever part could be read is shown.
  const main: ReadingQuery<unknown> = readings.find(({ taken }) => taken) ?? ports;
  const times = Object.entries({ States: ports, counters }).flatMap(([what, { taken }]) =>
    taken ? `${what} read at ${clockTime(taken.time)}` : [],
  );
  return (
    <Read reading={main} what="the ports">
      {() => (
        <>
          {Object.entries({ states: ports, "rates and errors": counters, addresses }).map(
            ([what, reading]) =>
              reading !== main &&
              !(main.query.isStale && reading.taken) && <Lacking what={what} reading={reading} />,
          )}
          {chosen && (
            <Section
              title={`Traffic on ${chosen}`}
              actions={
                <LinkButton kind="quiet" icon="close" href={hrefWith({ port: "" })}>
                  Close
                </LinkButton>
              }
            >
              {counters.taken && !traffic.ports.has(chosen) ? (
                <Message title="The device gives no counters for this port">
                  Choose another in the table.
                </Message>
              ) : (
                <TrafficPlot points={traffic.ports.get(chosen)?.points ?? []} now={counters.taken?.time} />
              )}
            </Section>
          )}
          <div class="toolbar">
            <SearchField label="Filter the ports" value={search} onInput={(q) => setParams({ q })} />
            <span class="grow muted small">
              {times.join(", ")}. {!chosen && "Choose a port to plot its traffic."}
            </span>
            <Choice
              label="Read every"
              value={every}
              options={INTERVALS}
              onChange={(every) => setParams({ every })}
            />
          </div>
          <DataTable
            label="Ports"
            rows={shown}
            columns={COLUMNS}
            rowKey={({ name }) => name}
            current={chosen}
            empty={
              <Message title="No port to show">
                {search ? "Try fewer words." : "The device lists none."}
              </Message>
            }
          />
        </>
      )}
    </Read>
  );
}

function useTraffic(
  { taken, query }: ReadingQuery<Record<string, PortCounters>>,
  everyMs: number,
  since?: string,
): Traffic {
  const [watch] = useState({
    traffic: new Traffic(),
    taken: undefined as typeof taken,
    dueBy: Infinity,
    since,
  });
  // A new login may have reached another device.
  if (since !== watch.since) watch.traffic.miss();
  watch.since = since;
  if (taken && taken !== watch.taken) {
    // As when the browser's tab was hidden.
    if ((query.loadedAt ?? 0) > watch.dueBy) watch.traffic.miss();
    watch.traffic.add(taken.time, taken.value, Math.min(everyMs / 2, 2500));
    [watch.taken, watch.dueBy] = [taken, Date.now() + everyMs + REST_MS];
  }
  if (query.isStale) watch.traffic.miss();
  return watch.traffic;
}

/** Why some columns are empty, or old. */
function Lacking({
  what,
  reading: { query, taken },
}: {
  what: string;
  reading: ReadingQuery<unknown>;
}): VNode | null {
  const reason = query.error?.message ?? (query.data && "reason" in query.data && query.data.reason);
  if (!reason) return null;
  return (
    <Note tone={taken ? "warn" : "neutral"}>
      {taken
        ? `The ${what} have not been read since ${clockTime(taken.time)}.`
        : `The ${what} are not shown.`}{" "}
      {reason}
    </Note>
  );
}
