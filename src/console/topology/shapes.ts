// Places the boxes of one connected network, by the shape that it has. Nothing is random, so every load looks the same.
import { groupBy } from "../../base/maps.ts";

/** `x` and `y` are its middle. */
export interface MapBox {
  x: number;
  y: number;
  width: number;
  height: number;
  neighbors: MapBox[];
  /** A neighbour that is not managed. */
  isOutside: boolean;
}

type Distances = Map<MapBox, Map<MapBox, number>>;

export const ASPECT = 1.8;
const [GAP_X, GAP_Y] = [14, 10];
/** Room for a line and its mark. */
const LINE = 56;
const MAX_TIER_WIDTH = 1250;
const [MAX_TIERS, MAX_CORE] = [5, 8];

const sum = (values: Iterable<number>): number => [...values].reduce((a, b) => a + b, 0);
const mean = (values: number[]): number => sum(values) / values.length;
export const widest = (boxes: MapBox[]): number => Math.max(...boxes.map(({ width }) => width));
export const tallest = (boxes: MapBox[]): number => Math.max(...boxes.map(({ height }) => height));

/** How many links away each box is, the nearest first. */
export function hopsFrom(starts: MapBox[]): Map<MapBox, number> {
  const hops = new Map(starts.map((box) => [box, 0]));
  for (const [box, count] of hops)
    for (const next of box.neighbors) if (!hops.has(next)) hops.set(next, count + 1);
  return hops;
}

export function placeConnected(boxes: MapBox[]): void {
  if (boxes.every(({ neighbors }) => neighbors.length <= 2)) placeChain(boxes);
  else {
    const distances: Distances = new Map(boxes.map((box) => [box, hopsFrom([box])]));
    const tiers = tiersOf(boxes, distances);
    if (!tiers) placeByDistance(boxes, distances);
    else if (tiers.every((tier) => tierWidth(tier) <= MAX_TIER_WIDTH)) placeTiers(tiers);
    else placeRings(tiers);
  }
  separate(boxes);
}

/** A row, folded if it is long, or a ring. */
function placeChain(boxes: MapBox[]): void {
  const end = boxes.find(({ neighbors }) => neighbors.length < 2);
  const chain = new Set([end ?? boxes[0]!]);
  for (const box of chain) chain.add(box.neighbors.find((next) => !chain.has(next)) ?? box);
  if (!end) return void placeOnEllipse([...chain], LINE, 90);
  const columns = Math.max(5, Math.ceil(Math.sqrt(boxes.length)));
  const [across, down] = [widest(boxes) + LINE, tallest(boxes) + LINE];
  for (const [at, box] of [...chain].entries()) {
    const [row, column] = [Math.floor(at / columns), at % columns];
    [box.x, box.y] = [across * (row % 2 ? columns - 1 - column : column), down * row];
  }
}

/** The core, which is nearest to all, and then each hop from it. None, if the network is a mesh. */
function tiersOf(boxes: MapBox[], distances: Distances): MapBox[][] | undefined {
  const farness = boxes.map((box) => sum(distances.get(box)!.values()));
  const least = Math.min(...farness);
  const nearest = boxes.filter((_, at) => farness[at]! <= 1.04 * least);
  // The second of a pair may have a few links fewer.
  const isTwin = ({ neighbors }: MapBox): boolean => {
    const shared = neighbors.filter((each) => nearest[0]!.neighbors.includes(each)).length;
    return shared > 2 && shared >= 0.6 * nearest[0]!.neighbors.length;
  };
  // A few routers that are not managed, and that most devices lead to, are a core too.
  const upstream = boxes.filter(({ isOutside, neighbors }) => isOutside && neighbors.length > 1);
  const isUnder =
    upstream.length <= 3 &&
    new Set(upstream.flatMap(({ neighbors }) => neighbors)).size >= 0.4 * boxes.length;
  const core = isUnder ? upstream : boxes.filter((box) => nearest.includes(box) || isTwin(box));
  const hops = hopsFrom(core);
  const tiers = [...groupBy(boxes, (box) => hops.get(box)!)]
    .sort(([a], [b]) => a - b)
    .map(([, tier]) => tier);
  if (tiers.length > MAX_TIERS || tiers.length < 2 || core.length > MAX_CORE) return undefined;

  const places = new Map<MapBox, number>();
  let crossings = 0;
  for (const [depth, tier] of tiers.entries()) {
    const above = new Map(tier.map((box) => [box, box.neighbors.flatMap((each) => places.get(each) ?? [])]));
    // Those under the core keep the order of their names, which is that of their racks or of their row.
    if (depth > 1) tier.sort((a, b) => mean(above.get(a)!) - mean(above.get(b)!));
    for (const [at, box] of tier.entries()) places.set(box, at);
    for (const [at, box] of tier.entries())
      crossings += box.neighbors.filter(
        (each) => hops.get(each) === depth && places.get(each)! > at + 1,
      ).length;
  }
  return crossings <= boxes.length / 8 ? tiers : undefined;
}

const areLinked = (boxes: MapBox[]): boolean =>
  boxes.some(({ neighbors }) => neighbors.some((each) => boxes.includes(each)));

const tierWidth = (tier: MapBox[]): number => tier.length * (widest(tier) + (areLinked(tier) ? 36 : GAP_X));

/** The tiers down to the widest are spread evenly. Under that, a box is as near as it can be to those above it. */
function placeTiers(tiers: MapBox[][]): void {
  const widths = tiers.map((tier) => Math.max(tierWidth(tier), Math.min(640, tier.length * 140)));
  const width = Math.max(...widths);
  const down = Math.min(220, Math.max(100, width / ASPECT / tiers.length));
  for (const [depth, tier] of tiers.entries()) {
    const [pitch, above] = [tierWidth(tier) / tier.length, tiers[depth - 1] ?? []];
    for (const [at, box] of tier.entries()) {
      const under = mean(box.neighbors.filter((each) => above.includes(each)).map(({ x }) => x));
      const [least, most] = [
        (tier[at - 1]?.x ?? -pitch / 2) + pitch,
        width - (tier.length - at - 0.5) * pitch,
      ];
      const isSpread = depth <= widths.indexOf(width);
      box.x = isSpread ? ((at + 0.5) * width) / tier.length : Math.max(least, Math.min(most, under));
      box.y = depth * down;
    }
  }
}

/** The core in the middle, what leads nowhere further around the rim, and the rest on the way to what it leads to. */
function placeRings(tiers: MapBox[][]): void {
  const depths = new Map(tiers.flatMap((tier, depth) => tier.map((box) => [box, depth] as const)));
  const below = (box: MapBox): MapBox[] =>
    box.neighbors.filter((each) => depths.get(each)! > depths.get(box)!);
  const rim = new Set<MapBox>();
  const seen = new Set<MapBox>();
  const visit = (box: MapBox): void => {
    if (seen.has(box)) return;
    seen.add(box);
    if (below(box).length === 0) rim.add(box);
    below(box).forEach(visit);
  };
  tiers[1]!.forEach(visit);
  const radius = placeOnEllipse([...rim], areLinked([...rim]) ? 10 : 0, 60 + 70 * tiers.length);
  for (let depth = tiers.length - 2; depth > 0; depth--)
    for (const box of tiers[depth]!.filter((each) => !rim.has(each))) {
      const angle = Math.atan2(sum(below(box).map(({ y }) => y)), sum(below(box).map(({ x }) => x / ASPECT)));
      const reach = (radius * depth) / (tiers.length - 1);
      [box.x, box.y] = [ASPECT * reach * Math.cos(angle), reach * Math.sin(angle)];
    }
  separate(
    tiers
      .slice(1, -1)
      .flat()
      .filter((box) => !rim.has(box)),
    30,
  );
  const core = tiers[0]!;
  for (const [at, box] of core.entries())
    [box.x, box.y] = [0, (at - (core.length - 1) / 2) * Math.min(radius / core.length, tallest(core) + LINE)];
}

/** Clockwise from the top, and closer at the sides, where labels lie over one another. It gives the smaller radius. */
function placeOnEllipse(boxes: MapBox[], room: number, least: number): number {
  const STEPS = 3600;
  const pointAt = (step: number): [number, number] => {
    const angle = (2 * Math.PI * step) / STEPS;
    const [x, y] = [Math.sin(angle), -Math.cos(angle)];
    // A little square, to use the corners of the frame.
    const reach = (Math.abs(x) ** 2.6 + Math.abs(y) ** 2.6) ** (-1 / 2.6);
    return [ASPECT * reach * x, reach * y];
  };
  const across = mean(boxes.map(({ width }) => width)) + GAP_X + room + 6;
  const down = mean(boxes.map(({ height }) => height)) + GAP_Y + room + 2;
  const lengths = [0];
  for (let step = 0; step < STEPS; step++) {
    const [[x, y], [nextX, nextY]] = [pointAt(step), pointAt(step + 1)];
    lengths.push(lengths[step]! + Math.hypot((nextX - x) / across, (nextY - y) / down));
  }
  const each = lengths[STEPS]! / boxes.length;
  const radius = Math.max(least, 1.06 / each);
  for (const [at, box] of boxes.entries()) {
    const [x, y] = pointAt(lengths.findIndex((length) => length >= at * each));
    [box.x, box.y] = [radius * x, radius * y];
  }
  return radius;
}

/** Stress majorization: any two boxes end about as far apart as there are hops between them. */
function placeByDistance(boxes: MapBox[], distances: Distances): void {
  const rows = boxes.map((box) => boxes.map((other) => distances.get(box)!.get(other)!));
  const farthest = (...from: number[][]): number[] => {
    const least = rows.map((_, at) => Math.min(...from.map((row) => row[at]!)));
    return rows[least.indexOf(Math.max(...least))]!;
  };
  const right = farthest(rows[0]!);
  const left = farthest(right);
  const top = farthest(left, right);
  const bottom = farthest(left, right, top);
  for (const [at, box] of boxes.entries())
    [box.x, box.y] = [left[at]! - right[at]! + Math.cos(at) / 4, top[at]! - bottom[at]! + Math.sin(at) / 4];
  for (let round = 0; round < 60; round++)
    for (const [at, box] of boxes.entries()) {
      let [x, y, weights] = [0, 0, 0];
      rows[at]!.forEach((hops, index) => {
        if (hops === 0) return;
        const other = boxes[index]!;
        const stretch = hops / (Math.sqrt((box.x - other.x) ** 2 + (box.y - other.y) ** 2) || 1);
        x += (other.x + stretch * (box.x - other.x)) / hops ** 2;
        y += (other.y + stretch * (box.y - other.y)) / hops ** 2;
        weights += 1 / hops ** 2;
      });
      [box.x, box.y] = [x / weights, y / weights];
    }
  const [across, down] = [widest(boxes) + LINE + 20, tallest(boxes) + LINE + 20];
  for (const box of boxes) [box.x, box.y] = [box.x * across, box.y * down];
}

/** Pushes apart the boxes that overlap. Where that is not enough, the whole is spread. */
function separate(boxes: MapBox[], room = 0): void {
  for (let round = 1, hasMoved = true; hasMoved; round++) {
    hasMoved = false;
    boxes.forEach((a, at) => {
      for (let other = at + 1; other < boxes.length; other++) {
        const b = boxes[other]!;
        const overX = (a.width + b.width) / 2 + GAP_X + room - Math.abs(a.x - b.x);
        const overY = (a.height + b.height) / 2 + GAP_Y + room - Math.abs(a.y - b.y);
        if (overX < 1 || overY < 1) continue;
        const axis = overX < overY ? "x" : "y";
        const push = (Math.min(overX, overY) / 2) * (a[axis] > b[axis] ? 1 : -1);
        [a[axis], b[axis], hasMoved] = [a[axis] + push, b[axis] - push, true];
      }
    });
    if (hasMoved && round % 8 === 0) for (const box of boxes) [box.x, box.y] = [box.x * 1.08, box.y * 1.08];
  }
}
