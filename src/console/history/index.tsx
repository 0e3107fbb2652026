import "./history.css";
import type { VNode } from "preact";
import { NotFound } from "../ui/page.tsx";
import { DeviceHistory } from "./device.tsx";
import { BackedUpDevices } from "./devices.tsx";
import { ChangeLog } from "./log.tsx";
import { ConfigSearch } from "./search.tsx";

export function HistoryArea({ path }: { path: string[] }): VNode {
  const [first, id] = path;
  if (first === undefined) return <ChangeLog />;
  if (first === "search" && path.length === 1) return <ConfigSearch />;
  if (first !== "devices" || path.length > 2) return <NotFound />;
  return id === undefined ? <BackedUpDevices /> : <DeviceHistory key={id} id={id} />;
}
