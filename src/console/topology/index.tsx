import type { VNode } from "preact";
import { NotFound } from "../ui/page.tsx";

export function TopologyArea(_: { path: string[] }): VNode {
  return <NotFound />;
}
