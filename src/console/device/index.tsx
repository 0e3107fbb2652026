// One device: its state at the top, and a tab for each subject.
import "./device.css";
import type { FunctionComponent, VNode } from "preact";
import type { DeviceSummary } from "../../client/results/devices.ts";
import { links } from "../app/links.ts";
import { useDevices } from "../data/devices.ts";
import { JobList } from "../jobs/job-list.tsx";
import { LinkButton } from "../ui/button.tsx";
import { DeviceStateLabel } from "../ui/device-state.tsx";
import { NotFound, Page } from "../ui/page.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { Bgp } from "./bgp.tsx";
import { Neighbours } from "./neighbours.tsx";
import { Overview } from "./overview.tsx";
import { Pillar } from "./pillar.tsx";
import { Ports } from "./ports.tsx";
import { Schedule } from "./schedule.tsx";
import { Trouble } from "./trouble.tsx";

const TABS = new Map<string, [label: string, FunctionComponent<{ device: DeviceSummary }>]>([
  ["", ["Overview", Overview]],
  ["ports", ["Ports", Ports]],
  ["neighbours", ["Neighbours", Neighbours]],
  ["bgp", ["BGP", Bgp]],
  ["pillar", ["Pillar", Pillar]],
  ["schedule", ["Schedule", Schedule]],
  ["jobs", ["Jobs", ({ device }) => <JobList filter={{ minion: device.id }} />]],
]);

export function DeviceArea({ path: [id, tab = "", ...rest] }: { path: string[] }): VNode {
  if (id === undefined || !TABS.has(tab) || rest.length > 0) return <NotFound />;
  return <DeviceView key={id} id={id} tab={tab} />;
}

function DeviceView({ id, tab }: { id: string; tab: string }): VNode {
  const query = useDevices({ ids: [id] });
  const device = query.data?.byId.get(id);
  const [, Tab] = TABS.get(tab)!;
  const head = device && {
    status: <DeviceStateLabel state={device.state && query.isStale ? "unknown" : device.state} isBadge />,
    about: [device.address, [device.os, device.version].join(" ").trim()].filter(Boolean).join(" · "),
    actions: <Actions id={id} />,
    tabs: [...TABS].map(([name, [label]]) => ({
      label,
      href: links.device(id, name),
      isCurrent: name === tab,
    })),
  };
  return (
    <Page title={id} parent={{ label: "Fleet", href: links.fleet() }} {...head}>
      {(!device || query.error) && (
        <Loaded query={query} what="the device">
          {() => !device && <NoSuchDevice />}
        </Loaded>
      )}
      {device && <Trouble device={device} />}
      {device && <Tab device={device} />}
    </Page>
  );
}

function Actions({ id }: { id: string }): VNode {
  const target = { tgt: id, tgt_type: "list" };
  return (
    <>
      <LinkButton href={links.run(target)}>Run a function</LinkButton>
      <LinkButton href={links.newPlan(target)}>Plan a change</LinkButton>
      <LinkButton href={links.versions(id)}>Config history</LinkButton>
      <LinkButton href={links.topology({ device: id })}>On the map</LinkButton>
    </>
  );
}

function NoSuchDevice(): VNode {
  return (
    <Message
      title="There is no such device that you may see"
      action={<LinkButton href={links.fleet()}>Go to the fleet</LinkButton>}
    >
      Check the id, or search the fleet. A device is listed once its key is accepted and a rule of yours names
      it.
    </Message>
  );
}
