// The map with its search, its panel and its problems.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { TopologyDetails } from "../../client/results/topology.ts";
import { go, param, setParams } from "../app/location.ts";
import { LinkButton } from "../ui/button.tsx";
import { SearchField } from "../ui/form.tsx";
import { Message, Note } from "../ui/states.tsx";
import { counted } from "../ui/words.ts";
import { chosenNode, nodeHref, topologyHref } from "./choice.ts";
import { GroupSelect } from "./controls.tsx";
import type { NetworkHealth } from "./health.ts";
import { Legend } from "./kinds.tsx";
import { NetworkMap } from "./map.tsx";
import { nameOf } from "./network.ts";
import type { Network } from "./network.ts";
import { MapPanel, nodesNamed } from "./panel.tsx";
import { isDrawable, sceneOf, surroundings } from "./scene.ts";
import { NONE } from "./source.ts";
import { Problems } from "./tables.tsx";

interface MapTabProps {
  network: Network;
  health: NetworkHealth;
  mine: TopologyDetails;
  isChecked: boolean;
}

export function MapTab({ network, health, mine, isChecked }: MapTabProps): VNode {
  const [node, search, by] = [chosenNode(), param("find"), param("by")];
  const wanted = network.devices.get(node ?? "")?.group ?? param("group");
  const open = network.groups.has(wanted) ? wanted : undefined;
  const whole = useMemo(() => sceneOf(network, open), [network, open]);
  const isKnown = node !== undefined && (network.devices.has(node) || network.cablesAt.has(node));
  const middle = isKnown && !isDrawable(whole) ? node : undefined;
  const scene = useMemo(() => (middle ? surroundings(network, middle) : whole), [whole, middle]);
  const edge = scene.edges.find(({ a, b }) => a === param("link") && b === param("to"));
  const shown = { network, health, scene, open, node, edge };
  const chooseFirst = ({ key, target }: KeyboardEvent): void => {
    const [first] =
      key === "Enter" && target instanceof HTMLInputElement && search.trim()
        ? nodesNamed(network, search)
        : [];
    if (first) go(nodeHref(first));
  };
  const isOverview = !open && network.groups.size > 0;
  return (
    <>
      <div class="toolbar" onKeyDown={chooseFirst}>
        <SearchField label="Find a device" value={search} onInput={(find) => setParams({ find })} />
        <GroupSelect fields={mine.fields} field={network.groups.size > 0 ? mine.group_by : null} />
        {open && <LinkButton href={topologyHref()}>All groups</LinkButton>}
        {middle && <span class="muted">Only what is near {nameOf(middle)} is drawn.</span>}
      </div>
      {by && by !== NONE && !mine.group_by && (
        <Note tone="warn">No device has the field {by}, or you may not read it. Choose another.</Note>
      )}
      <div class="topology card">
        <div class="topology-main">
          {isDrawable(scene) ? (
            // Another scene begins with all of it in sight.
            <NetworkMap key={[mine.group_by, isOverview, open, middle].join("\n")} {...shown} />
          ) : (
            <div class="topology-canvas">
              <Message
                title={`${isOverview ? counted(network.groups.size, "group") : counted(scene.nodes.length, "node")} and their links are too many to draw`}
              >
                Group by {network.groups.size > 0 ? "another field" : "a field such as site"}, or find a
                device to see what is near it. The tab Links has every link.
              </Message>
            </div>
          )}
          <Legend isChecked={isChecked} />
        </div>
        <MapPanel {...shown} search={search} />
      </div>
      <Problems network={network} health={health} open={open} />
    </>
  );
}
