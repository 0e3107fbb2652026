// Beside the map: the ports and neighbours of what is chosen.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { links } from "../app/links.ts";
import { LinkButton } from "../ui/button.tsx";
import { DeviceStateLabel } from "../ui/device-state.tsx";
import { Facts } from "../ui/page.tsx";
import { Ago } from "../ui/time.tsx";
import { counted, numeral } from "../ui/words.ts";
import { naturalKey } from "../../base/values/key-order.ts";
import { nodeHref, topologyHref } from "./choice.ts";
import { groupHealth } from "./health.ts";
import { KindLabel } from "./kinds.tsx";
import type { MapProps } from "./map.tsx";
import { isDevice, isProblem, kindNow, nameOf } from "./network.ts";
import type { MapCable, CableEnd } from "./network.ts";

const MAX_LISTED = 100;

/** The nodes whose name holds the text: an exact name first, and then devices. */
export function nodesNamed({ devices, cablesAt }: MapProps["network"], text: string): string[] {
  const wanted = text.trim().toLowerCase();
  const found = [...new Set([...devices.keys(), ...cablesAt.keys()])].filter((node) =>
    nameOf(node).toLowerCase().includes(wanted),
  );
  const isExact = (node: string): number => Number(nameOf(node).toLowerCase() === wanted);
  return found.sort((a, b) => isExact(b) - isExact(a));
}

type PanelProps = MapProps & { search: string };

export function MapPanel(props: PanelProps): VNode {
  const [panel, isFirst] = [useRef<HTMLElement>(null), useRef(true)];
  // The link that made the choice may be gone, and the keyboard would start again from the top.
  useEffect(() => {
    if (!isFirst.current && document.activeElement === document.body)
      panel.current?.focus({ preventScroll: true });
    isFirst.current = false;
  }, [props.open, props.node, props.edge?.a, props.edge?.b]);
  return (
    <section class="topology-panel stack" aria-label="Details" tabIndex={0} ref={panel}>
      <Chosen {...props} />
    </section>
  );
}

function Chosen(props: PanelProps): VNode {
  const { network, health, scene, node, edge, open, search } = props;
  if (search.trim()) {
    const found = nodesNamed(network, search);
    return (
      <Panel title={counted(found.length, "match", "matches")}>
        {found.length === 0 && (
          <p class="muted">No device or neighbour has that in its name. Try fewer letters.</p>
        )}
        <NodeList {...props} nodes={found} />
      </Panel>
    );
  }
  if (node) return <NodePanel {...props} own={node} />;
  if (edge)
    return (
      <Panel
        title={[edge.a, edge.b]
          .map((end) => (scene.sizes.has(end) ? "its neighbours" : nameOf(end)))
          .join(" to ")}
        back={topologyHref({ group: open })}
      >
        <p class="muted">{counted(edge.lines.size, "link")}</p>
        <CableList {...props} cables={[...edge.cables]} />
      </Panel>
    );
  const members = network.groups.get(open ?? "") ?? [...network.devices.keys()];
  const count = (nodes: ReadonlySet<string>): string[] => members.filter((each) => nodes.has(each));
  const ailing = [...new Set([...count(health.down), ...count(health.miscabled)])];
  const isOverview = !open && network.groups.size > 0;
  return (
    <Panel title={open ?? "All devices"} back={open && topologyHref()}>
      <Facts
        items={[
          ["Devices", numeral(members.length)],
          ["Groups", isOverview && numeral(network.groups.size)],
          ["Links", numeral(new Set(members.flatMap((each) => network.cablesAt.get(each) ?? [])).size)],
          ["State", groupHealth(members, network, health).text],
        ]}
      />
      <NodeList {...props} nodes={ailing} />
      {open && (
        <CableList
          {...props}
          title="Links to other groups"
          cables={scene.edges.flatMap(({ b, cables }) => (b.startsWith("g:") ? [...cables] : []))}
        />
      )}
      {!open && (
        <p class="muted">
          Choose {isOverview ? "a group to open it, or a link" : "a device or a link"} to see its ports.
        </p>
      )}
    </Panel>
  );
}

function Panel(props: { title: string; back?: string; children: ComponentChildren }): VNode {
  return (
    <>
      <div class="row">
        <h2 class="grow" aria-live="polite">
          {props.title}
        </h2>
        {props.back && (
          <a class="small" href={props.back}>
            Close
          </a>
        )}
      </div>
      {props.children}
    </>
  );
}

function NodePanel(props: MapProps & { own: string }): VNode {
  const { network, health, own, open } = props;
  const [device, cables = []] = [network.devices.get(own), network.cablesAt.get(own)];
  const portOf = ({ ends, lines }: MapCable): string =>
    naturalKey([ends, ...lines].flat().find(({ node }) => node === own)!.port);
  const byPort = cables.toSorted(
    (a, b) => Number(isProblem(b)) - Number(isProblem(a)) || (portOf(a) < portOf(b) ? -1 : 1),
  );
  return (
    <Panel title={nameOf(own)} back={topologyHref({ group: open })}>
      {device ? (
        <>
          <Facts
            items={[
              ["State", <DeviceStateLabel state={health.stateOf(own)} />],
              ["Group", device.group],
              ["Links read", device.time ? <Ago at={device.time} /> : "Never"],
              ["No recent data", device.problem],
            ]}
          />
          <LinkButton href={links.device(device.id)}>Open the device</LinkButton>
          {cables.length === 0 && !device.problem && (
            <p class="muted">It hears no neighbour. Check that LLDP or CDP is on.</p>
          )}
        </>
      ) : (
        <p class="muted">
          {cables.length > 0
            ? "Not managed: it is none of the devices whose links you may read."
            : "It is not on the map. Check its name, and that you may run net.lldp on it."}
        </p>
      )}
      <CableList {...props} cables={byPort} />
    </Panel>
  );
}

function Some<T>({ items, show }: { items: T[]; show: (item: T) => VNode }): VNode | null {
  if (items.length === 0) return null;
  return (
    <ul class="topology-list">
      {items.slice(0, MAX_LISTED).map(show)}
      {items.length > MAX_LISTED && (
        <li class="muted">{numeral(items.length - MAX_LISTED)} more are in the tabs Links and Devices.</li>
      )}
    </ul>
  );
}

function NodeList({ nodes, health }: MapProps & { nodes: string[] }): VNode {
  const show = (node: string): VNode => (
    <li class="row">
      <a class="grow" href={nodeHref(node)}>
        {nameOf(node)}
      </a>
      {health.miscabled.has(node) && <span class="muted">Miscabled</span>}
      {isDevice(node) ? (
        <DeviceStateLabel state={health.stateOf(node)} />
      ) : (
        <span class="muted">Not managed</span>
      )}
    </li>
  );
  return <Some items={nodes} show={show} />;
}

function CableList({
  cables,
  title,
  health,
  node,
  open,
}: MapProps & { cables: MapCable[]; title?: string }): VNode {
  const end = (each: CableEnd): VNode => (
    <span>
      {each.node !== node && <a href={nodeHref(each.node, open)}>{nameOf(each.node)}</a>}{" "}
      <code>{each.port}</code>
    </span>
  );
  const show = (cable: MapCable): VNode => {
    const [a, b] = cable.ends[1].node === node ? (cable.ends.toReversed() as MapCable["ends"]) : cable.ends;
    const kind = kindNow(cable, health.down);
    return (
      <li>
        {kind !== "seen" && kind !== "right" && (
          <div>
            <KindLabel kind={kind} />
          </div>
        )}
        {["wrong", "missing", "unchecked"].includes(kind) && <span class="muted">Expected </span>}
        {end(a)}{" "}
        <span class="topology-end">
          <span class="muted">to</span> {end(b)}
        </span>
        {["wrong", "unchecked"].includes(kind) && <p class="muted">{cable.found}</p>}
      </li>
    );
  };
  return (
    <>
      {title && cables.length > 0 && <strong>{title}</strong>}
      <Some items={cables} show={show} />
    </>
  );
}
