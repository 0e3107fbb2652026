// What is chosen on the map, which the URL holds.
import { href, param, url } from "../app/location.ts";
import type { UrlParams } from "../app/location.ts";
import { deviceNode, nameOf } from "./network.ts";

/** The parameters that stay from one choice, or tab, to the next. */
const KEPT = ["by", "cabling"];

export function topologyHref(params: UrlParams = {}, tab?: string): string {
  const kept = [...url.peek().searchParams].filter(([name]) => KEPT.includes(name));
  return href(["topology", ...(tab ? [tab] : [])], { ...Object.fromEntries(kept), ...params });
}

/** A device is shown in its own group, and a neighbour in the one that is `open`. */
export function nodeHref(node: string, open?: string): string {
  const name = nameOf(node);
  return topologyHref(
    node.startsWith("g:")
      ? { group: name }
      : node.startsWith("n:")
        ? { group: open, neighbor: name }
        : { device: name },
  );
}

export function chosenNode(): string | undefined {
  return param("device")
    ? deviceNode(param("device"))
    : param("neighbor")
      ? `n:${param("neighbor")}`
      : undefined;
}
