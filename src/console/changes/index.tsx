import type { VNode } from "preact";
import { NotFound } from "../ui/page.tsx";

export function ChangesArea(_: { path: string[] }): VNode {
  return <NotFound />;
}
