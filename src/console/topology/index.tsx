// The links between devices: a map, and the same as tables.
import "./topology.css";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { TopologyDetails } from "../../client/results/topology.ts";
import { links } from "../app/links.ts";
import { param } from "../app/location.ts";
import { useDevices } from "../data/devices.ts";
import type { Devices } from "../data/devices.ts";
import type { Query } from "../data/query.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { NotFound, Page } from "../ui/page.tsx";
import { Failure, Loaded, Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { topologyHref } from "./choice.ts";
import { CablingMenu } from "./controls.tsx";
import { healthOf } from "./health.ts";
import type { NetworkHealth } from "./health.ts";
import { MapTab } from "./map-tab.tsx";
import { isFault, kindNow, networkOf } from "./network.ts";
import type { Network } from "./network.ts";
import { useTopology } from "./source.ts";
import { DeviceTable, LinkTable } from "./tables.tsx";

const TABS = new Map([
  ["", "Map"],
  ["links", "Links"],
  ["devices", "Devices"],
]);
/** A larger fleet is grouped by site, unless the user has chosen. */
const MAX_UNGROUPED = 80;

export function TopologyArea({ path }: { path: string[] }): VNode {
  const tab = path.join("/");
  return TABS.has(tab) ? <TopologyView tab={tab} /> : <NotFound />;
}

function TopologyView({ tab }: { tab: string }): VNode {
  const { query, fresh, asking } = useTopology();
  const live = useDevices();
  const mine = query.data ?? undefined;
  const details = mine && (fresh ?? mine);
  const isGrouped = param("by") !== "" || (mine?.devices.length ?? 0) > MAX_UNGROUPED;
  const network = useMemo(
    () => details && networkOf(details, isGrouped ? mine : undefined),
    [details, mine, isGrouped],
  );
  // A state that may be out of date is shown as not known.
  const states = live.isStale && !query.isStale ? undefined : live.data;
  const health = useMemo(() => network && healthOf(network, states), [network, states]);
  const isEmpty = !fresh && mine?.devices.every(({ time }) => !time);
  const isChecked = details?.cabling?.error === null;
  const ask = mine && (
    <Button kind={isEmpty ? "primary" : "plain"} icon="refresh" action={asking}>
      Ask {counted(mine.devices.length, "device")} now
    </Button>
  );
  const content = (): VNode => {
    if (!mine || !details || !network || !health) return <NoDevices />;
    if (isEmpty) return <EmptyMine ask={ask} />;
    return (
      <>
        <Doubts details={details} live={live} isStale={query.isStale} />
        {tab === "" && <MapTab network={network} health={health} mine={mine} isChecked={isChecked} />}
        {tab === "links" && <LinkTable network={network} health={health} />}
        {tab === "devices" && <DeviceTable network={network} health={health} />}
      </>
    );
  };
  return (
    <Page
      title="Topology"
      status={
        network &&
        health &&
        !isEmpty && (
          <span class={query.isStale ? "stale" : undefined}>
            <Verdict network={network} health={health} isChecked={isChecked} />
          </span>
        )
      }
      about={details && !isEmpty && <Source details={details} isAsked={fresh !== undefined} />}
      actions={
        details && (
          <>
            <CablingMenu file={details.cabling?.file} />
            {!isEmpty && ask}
          </>
        )
      }
      tabs={[...TABS].map(([each, label]) => ({
        label,
        href: topologyHref({}, each),
        isCurrent: each === tab,
      }))}
    >
      <Failure error={asking.error} />
      <Loaded query={query} what="the topology">
        {content}
      </Loaded>
    </Page>
  );
}

function Verdict({
  network,
  health,
  isChecked,
}: {
  network: Network;
  health: NetworkHealth;
  isChecked: boolean;
}): VNode {
  const faults = network.cables.filter(isFault).length;
  const isSure =
    network.cables.every((cable) => kindNow(cable, health.down) === "right") &&
    [...network.devices.values()].every(({ problem }) => !problem);
  const [tone, words] = !isChecked
    ? (["neutral", "Cabling is not checked"] as const)
    : faults > 0
      ? (["bad", counted(faults, "cabling fault")] as const)
      : isSure
        ? (["good", "Cabling is right"] as const)
        : (["warn", "Cabling is not all confirmed"] as const);
  return (
    <Status tone={tone} isBadge>
      {words}
    </Status>
  );
}

function Source({
  details: { devices, cabling },
  isAsked,
}: {
  details: TopologyDetails;
  isAsked: boolean;
}): VNode {
  const oldest = useMemo(() => devices.flatMap(({ time }) => time ?? []).sort()[0], [devices]);
  return (
    <>
      {isAsked ? "From the devices' answers" : "From the mine"}
      {oldest && (
        <>
          ; the oldest data came <Ago at={oldest} />
        </>
      )}
      .{" "}
      {!cabling
        ? "Choose a cabling file to find wrong and missing links."
        : !cabling.error && (
            <>
              Checked against <code>{cabling.file}</code>.
            </>
          )}
    </>
  );
}

function Doubts({
  details,
  live,
  isStale,
}: {
  details: TopologyDetails;
  live: Query<Devices>;
  isStale: boolean;
}): VNode {
  const unread = Object.keys(details.unknown);
  return (
    <>
      {details.cabling?.error && (
        <Note tone="bad">
          The cabling file cannot be used: {details.cabling.error}. Mend it, or choose another.
        </Note>
      )}
      {live.error && !isStale && (
        <Note tone="warn">The devices' states are not known: {live.error.message}</Note>
      )}
      {unread.length > 0 && (
        <Note tone="warn">
          No recent data from {counted(unread.length, "device")}: <DeviceList ids={unread} limit={5} />.{" "}
          <a href={topologyHref({}, "devices")}>See why</a>
        </Note>
      )}
    </>
  );
}

function NoDevices(): VNode {
  return (
    <Message
      title="There are no devices yet"
      action={<LinkButton href={links.fleet()}>Go to the fleet</LinkButton>}
    >
      Start a proxy, and accept its key.
    </Message>
  );
}

function EmptyMine({ ask }: { ask?: VNode }): VNode {
  return (
    <div class="card">
      <Message title="The mine has no neighbours to draw" action={ask}>
        <p>
          The map reads the mine, so that it asks no device anything. Put this in the devices' pillar, and
          refresh it:
        </p>
        <pre class="topology-snippet">
          {"mine_functions:\n  net.lldp: []\n  net.cdp: [] # where the platform has CDP"}
        </pre>
        <p>Or ask the devices once. Their answers last until this page is loaded again.</p>
      </Message>
    </div>
  );
}
