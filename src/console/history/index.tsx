import type { VNode } from "preact";
import { NotFound } from "../ui/page.tsx";

export function HistoryArea(_: { path: string[] }): VNode {
  return <NotFound />;
}
