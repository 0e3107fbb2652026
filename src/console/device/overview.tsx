// The first tab. All but the facts come from the master, and so are there while the device is not.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Mapping } from "../../base/values/value.ts";
import type { DeviceDetails } from "../../client/results/device.ts";
import type { DeviceState, DeviceSummary } from "../../client/results/devices.ts";
import { cellText } from "../../tables/table.ts";
import { DEVICE_STATES, DeviceStateLabel } from "../ui/device-state.tsx";
import { Facts, Section } from "../ui/page.tsx";
import { Forbidden, Loaded, Message } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Ago, duration, fullTime } from "../ui/time.tsx";
import { ValueView } from "../ui/value.tsx";
import { ConfigSummary } from "./config-summary.tsx";
import { useDetails } from "./details.ts";
import { Read, ReadAt, useReading } from "./reading.tsx";

export function Overview({ device }: { device: DeviceSummary }): VNode {
  const details = useDetails(device);
  return (
    <div class="columns">
      <div class="stack">
        <DeviceFacts device={device} grains={details.data?.grains} />
        <ConfigSummary id={device.id} />
      </div>
      <Section title="Connection history">
        <Loaded query={details} what="the connection history">
          {({ history }) => <History history={history} />}
        </Loaded>
      </Section>
    </div>
  );
}

function DeviceFacts({ device, grains }: { device: DeviceSummary; grains?: Mapping }): VNode {
  const reading = useReading<Mapping>(device, "net.facts", 60);
  const { query, taken } = reading;
  const isRemembered = grains && !taken && (query.error !== undefined || query.data !== undefined);
  return (
    <Section
      title="Facts"
      actions={isRemembered ? <span class="muted small">From the master</span> : <ReadAt reading={reading} />}
    >
      {isRemembered ? (
        <>
          <p class="muted">
            These are the grains that its proxy last reported.{" "}
            {query.data && "reason" in query.data ? query.data.reason : query.error?.message}
          </p>
          <FactList
            facts={{ ...grains, os_version: device.version ?? null, serial_number: grains.serial ?? null }}
          />
        </>
      ) : (
        <Read reading={reading} what="the facts">
          {({ value }) => <FactList facts={value} uptime={Number(value.uptime)} />}
        </Read>
      )}
      {grains && (
        <details>
          <summary class="muted">All grains</summary>
          <ValueView value={grains} />
        </details>
      )}
    </Section>
  );
}

function FactList({ facts, uptime = -1 }: { facts: Mapping; uptime?: number }): VNode {
  return (
    <Facts
      items={[
        ["Host name", cellText(facts.fqdn || facts.hostname)],
        ["Vendor", cellText(facts.vendor)],
        ["Model", cellText(facts.model)],
        ["Software", cellText(facts.os_version)],
        ["Serial number", cellText(facts.serial_number)],
        ["Uptime", uptime >= 0 && duration(uptime)],
      ]}
    />
  );
}

function History({ history }: Pick<DeviceDetails, "history">): VNode {
  const changes = useMemo(() => history?.toReversed(), [history]);
  if (!changes)
    return <Forbidden what="the connection history">It needs proxy.status on this device.</Forbidden>;
  if (changes.length === 0)
    return (
      <Message title="No change yet">The last 30 changes of its connection will be listed here.</Message>
    );
  return (
    <ol class="device-history" aria-label="Connection changes, newest first">
      {changes.map(({ time, state, reason }) => (
        <li>
          {Object.hasOwn(DEVICE_STATES, state) ? (
            <DeviceStateLabel state={state as DeviceState} />
          ) : (
            <Status tone="neutral">Proxy back</Status>
          )}
          <span class="grow muted small">{fullTime(time)}</span>
          <span class="muted small">
            <Ago at={time} />
          </span>
          {reason && state !== "away" && state !== "back" && <p>{reason}</p>}
        </li>
      ))}
    </ol>
  );
}
