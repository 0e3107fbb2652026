// Where a scene's nodes, lines and marks go.
import { counted } from "../ui/words.ts";
import { isDevice, nameOf } from "./network.ts";
import type { Scene } from "./scene.ts";
import { ASPECT, hopsFrom, placeConnected, tallest, widest } from "./shapes.ts";
import type { MapBox } from "./shapes.ts";

export type MapPoint = { x: number; y: number };
type MapArea = MapPoint & { width: number; height: number };

export interface MapLayout {
  boxes: Map<string, MapBox & { label: string }>;
  /** For each of the scene's edges: its SVG path, and the place of its mark. */
  routes: { path: string; mark: MapPoint }[];
  width: number;
  height: number;
}

const ISLAND_GAP = 56;
const MAX_LABEL = 24;
const MARK = { width: 34, height: 20 };

/** Names differ at their ends more often than in the middle. */
function shortened(text: string, most: number): string {
  const signs = [...text];
  return signs.length <= most ? text : `${signs.slice(0, most - 9).join("")}…${signs.slice(-8).join("")}`;
}

/** Measuring would make the layout depend on the fonts that have loaded. */
const textWidth = (text: string): number =>
  [...text].reduce((width, sign) => width + (sign > "\u2e7f" ? 13 : /[A-Zmw@%]/.test(sign) ? 9.6 : 7.2), 0);

function boxOf(node: string, { sizes }: Scene): MapBox & { label: string } {
  const size = sizes.get(node);
  const label = size ? counted(size, "neighbour") : shortened(nameOf(node), MAX_LABEL);
  const [width, height] = node.startsWith("g:")
    ? [Math.max(132, textWidth(label) + 56), 40]
    : [textWidth(label) + (isDevice(node) ? 36 : 20), 26];
  return { label, x: 0, y: 0, width, height, neighbors: [], isOutside: node.startsWith("n:") };
}

export function layOut(scene: Scene): MapLayout {
  const boxes = new Map(scene.nodes.map((node) => [node, boxOf(node, scene)]));
  const all: MapBox[] = [...boxes.values()];
  const pairs = scene.edges.map(({ a, b }) => [boxes.get(a)!, boxes.get(b)!] as const);
  for (const [a, b] of pairs) if (a !== b) [a, b].forEach((box) => box.neighbors.push(box === a ? b : a));
  const order = new Map(all.map((box, at) => [box, at]));
  for (const { neighbors } of all) neighbors.sort((a, b) => order.get(a)! - order.get(b)!);

  const left = new Set(all.filter(({ neighbors }) => neighbors.length > 0));
  const islands: MapBox[][] = [];
  for (const box of left) {
    const reached = hopsFrom([box]);
    islands.push(all.filter((each) => reached.has(each) && left.delete(each)));
  }
  islands.sort((a, b) => b.length - a.length).forEach(placeConnected);
  pack(
    islands,
    all.filter(({ neighbors }) => neighbors.length === 0),
  );
  const { width, height } = moveTo(all, 0, 0);

  const taken: MapArea[] = [...all];
  return { boxes, routes: pairs.map(([a, b]) => route(a, b, all, taken)), width, height };
}

/** Puts the boxes' top left corner there, and gives their size. */
function moveTo(boxes: MapBox[], left: number, top: number): { width: number; height: number } {
  const dx = left - Math.min(...boxes.map(({ x, width }) => x - width / 2));
  const dy = top - Math.min(...boxes.map(({ y, height }) => y - height / 2));
  for (const box of boxes) [box.x, box.y] = [box.x + dx, box.y + dy];
  return {
    width: Math.max(...boxes.map(({ x, width }) => x + width / 2)) - left,
    height: Math.max(...boxes.map(({ y, height }) => y + height / 2)) - top,
  };
}

/** Islands in rows, and under them the nodes that have no link, at the width that fills the frame best. */
function pack(islands: MapBox[][], alone: MapBox[]): void {
  const sizes = islands.map((island) => moveTo(island, 0, 0));
  const [across, down] = [widest(alone) + 14, tallest(alone) + 12];
  /** It gives the height. */
  const packInto = (most: number): number => {
    let [x, y, next] = [0, 0, 0];
    for (const [at, { width, height }] of sizes.entries()) {
      if (x + width > most) [x, y] = [0, next];
      moveTo(islands[at]!, x, y);
      [x, next] = [x + width + ISLAND_GAP, Math.max(next, y + height + ISLAND_GAP)];
    }
    const columns = Math.floor(most / across);
    for (const [at, box] of alone.entries())
      [box.x, box.y] = [
        (at % columns) * across + box.width / 2,
        next + (Math.floor(at / columns) + 0.5) * down,
      ];
    return alone.at(-1)?.y ?? next - ISLAND_GAP;
  };
  let most = Math.max(480, ...sizes.map(({ width }) => width));
  while (packInto(most) * ASPECT > most) most *= 1.08;
}

const overlaps = (a: MapArea, b: MapArea): boolean =>
  2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

/** A line bends around a node that it would seem to end at. */
function route(a: MapBox, b: MapBox, boxes: MapBox[], taken: MapArea[]): MapLayout["routes"][number] {
  if (a === b) return { path: `M${a.x - 10} ${a.y}c-20 -46 40 -46 20 0`, mark: { x: a.x, y: a.y - 34 } };
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const length = Math.hypot(dx, dy);
  const pointAt = (share: number, bend: number): MapPoint => {
    const aside = (4 * share * (1 - share) * bend) / length;
    return { x: a.x + share * dx + aside * dy, y: a.y + share * dy - aside * dx };
  };
  const isClear = (bend: number): boolean =>
    boxes.every((box) => {
      const share = ((box.x - a.x) * dx + (box.y - a.y) * dy) / length ** 2;
      if (box === a || box === b || share <= 0 || share >= 1) return true;
      const { x, y } = pointAt(share, bend);
      return 2 * Math.abs(x - box.x) > box.width + 8 || 2 * Math.abs(y - box.y) > box.height + 8;
    });
  const bend = [0, 28, -28, 56, -56, 96, -96].find(isClear) ?? 56;
  // Lines crowd at a hub, so a mark is nearer to the other end.
  const lean = Math.sign(a.neighbors.length - b.neighbors.length);
  const spots = [0.12, 0.22, 0, 0.32, -0.12, -0.24].map((off) => ({
    ...MARK,
    ...pointAt(0.5 + off * (lean || 1) * Number(length > 160), bend),
  }));
  const mark = spots.find((spot) => !taken.some((each) => overlaps(spot, each))) ?? spots[0]!;
  taken.push(mark);
  const control = pointAt(0.5, 2 * bend);
  return { path: `M${a.x} ${a.y}Q${control.x} ${control.y} ${b.x} ${b.y}`, mark };
}
