// The drawing, and its controls.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { stateLook } from "../ui/device-state.tsx";
import { ICON_PATHS } from "../ui/icon.tsx";
import { counted, numeral } from "../ui/words.ts";
import { nodeHref, topologyHref } from "./choice.ts";
import { groupHealth } from "./health.ts";
import type { NetworkHealth } from "./health.ts";
import { KIND_LOOKS, LinkMark, worstOf } from "./kinds.tsx";
import { layOut } from "./layout.ts";
import type { MapLayout } from "./layout.ts";
import { isDevice, KINDS, kindNow, nameOf } from "./network.ts";
import type { Network } from "./network.ts";
import type { Scene, SceneEdge } from "./scene.ts";
import { useViewport } from "./viewport.ts";

/** With more nodes, the Tab key passes the map, and the search and the tables lead to them. */
const MAX_TAB_STOPS = 50;

export interface MapProps {
  network: Network;
  health: NetworkHealth;
  scene: Scene;
  /** The group that is open. */
  open?: string;
  node?: string;
  edge?: SceneEdge;
}

export function NetworkMap(props: MapProps): VNode {
  const { scene, health, node, edge } = props;
  const frame = useRef<HTMLDivElement>(null);
  const layout = useMemo(() => layOut(scene), [scene]);
  const view = useViewport(frame, layout);
  const reveal = (key = ""): void => void (layout.boxes.has(key) && view.reveal(layout.boxes.get(key)!));
  useEffect(() => reveal(node), [node]);
  const drawing = useMemo(() => <Drawing {...props} layout={layout} />, [layout, health, node, edge]);
  const follow = ({ target }: Event): void => {
    if (target instanceof SVGElement && target.matches(":focus-visible")) reveal(target.dataset.node);
  };
  return (
    <div class="topology-canvas">
      <div
        class={view.isFitted ? "topology-frame fitted" : "topology-frame"}
        ref={frame}
        tabIndex={0}
        role="group"
        aria-label="Map. The arrow keys move it, plus and minus zoom, and 0 fits it. The tab Links has the same as a table."
        onFocusIn={follow}
        {...view.handlers}
      >
        <svg>
          <g transform={view.transform}>{drawing}</g>
        </svg>
      </div>
      <div class="topology-zoom">
        <Button icon="plus" label="Zoom in" onClick={view.zoomIn} />
        <Button icon="minus" label="Zoom out" onClick={view.zoomOut} />
        <Button icon="fit" label="Fit the map" onClick={view.fit} />
      </div>
    </div>
  );
}

function Drawing(props: MapProps & { layout: MapLayout }): VNode {
  const { scene, layout, health, node, open } = props;
  const edges = scene.edges
    .map((edge, at) => {
      const kinds = [...edge.lines.values()].map((cable) => kindNow(cable, health.down));
      const isChosen = edge === props.edge || edge.a === node || edge.b === node;
      const href = topologyHref({ group: open, link: edge.a, to: edge.b });
      return { edge, kinds, worst: worstOf(kinds), isChosen, href, ...layout.routes[at]! };
    })
    // Faults lie on top.
    .sort((a, b) => KINDS.indexOf(b.worst) - KINDS.indexOf(a.worst));
  const labelOf = (key: string): string => layout.boxes.get(key)!.label;
  return (
    <>
      {edges.map(({ edge, kinds, worst, isChosen, href, path }) => (
        <a key={href} class={isChosen ? "topology-edge chosen" : "topology-edge"} href={href} tabindex={-1}>
          <title>{`${labelOf(edge.a)} to ${labelOf(edge.b)}: ${counted(kinds.length, "link")}, ${KIND_LOOKS[worst].word.toLowerCase()}`}</title>
          <path class="topology-reach" d={path} />
          <path class={`topology-line ${worst}`} d={path} />
        </a>
      ))}
      {scene.nodes.map((each) => (
        <MapNode key={each} {...props} own={each} />
      ))}
      {edges.map(({ kinds, worst, href, mark }) =>
        kinds.length > 1 || KIND_LOOKS[worst].sign ? (
          <a key={`mark ${href}`} href={href} tabindex={-1} aria-hidden="true">
            <LinkMark kinds={kinds} x={mark.x} y={mark.y} />
          </a>
        ) : null,
      )}
    </>
  );
}

function MapNode({
  own,
  layout,
  network,
  health,
  scene,
  node,
  open,
}: MapProps & { own: string; layout: MapLayout }): VNode {
  const { x, y, width, height, label } = layout.boxes.get(own)!;
  const name = nameOf(own);
  const frame = (kind: string, tone: string, title: string, inside: VNode): VNode => (
    <a
      class={`topology-node ${kind}`}
      href={nodeHref(own, open)}
      data-node={own}
      data-tone={tone}
      aria-current={own === node || undefined}
      tabindex={scene.nodes.length > MAX_TAB_STOPS ? -1 : 0}
    >
      <title>{title}</title>
      <g transform={`translate(${x - width / 2} ${y})`}>
        <rect y={-height / 2} width={width} height={height} rx={kind === "loose" ? height / 2 : 5} />
        {inside}
      </g>
    </a>
  );
  if (own.startsWith("g:")) {
    const members = network.groups.get(name)!;
    const { text, isBad } = groupHealth(members, network, health);
    return frame(
      "group",
      isBad ? "bad" : "neutral",
      `${name}: ${counted(members.length, "device")}, ${text}`,
      <>
        <text class="name" x={9} y={-8}>
          {label}
        </text>
        <text class="size" x={width - 9} y={-8}>
          {numeral(members.length)}
        </text>
        <text
          class="health"
          x={9}
          y={9}
          {...(text.length > 21 && { textLength: width - 18, lengthAdjust: "spacingAndGlyphs" })}
        >
          {text}
        </text>
      </>,
    );
  }
  if (!isDevice(own))
    return frame(
      "loose",
      "neutral",
      `${scene.sizes.has(own) ? `${label} of ${name}` : name}: not managed`,
      <text x={width / 2}>{label}</text>,
    );
  const { word, tone } = stateLook(health.stateOf(own));
  const lacksData = network.devices.get(own)?.problem !== undefined;
  const notes = [word, health.miscabled.has(own) && "miscabled", lacksData && "no recent data"].filter(
    Boolean,
  );
  return frame(
    "device",
    tone,
    `${name}: ${notes.join(", ")}`,
    <>
      <path class="state" d={ICON_PATHS[tone]} transform="translate(6 -8)" />
      <text x={27}>{label}</text>
      {lacksData && <LinkMark kinds={["unchecked"]} x={width - 2} y={-height / 2} />}
    </>,
  );
}
