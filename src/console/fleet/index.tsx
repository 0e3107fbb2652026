import type { VNode } from "preact";
import { NotFound } from "../ui/page.tsx";

export function FleetArea(_: { path: string[] }): VNode {
  return <NotFound />;
}
