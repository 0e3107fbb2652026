import { structuredPatch } from "diff";
import type { StoredLines } from "../config/types.ts";
import { chassisOf, portsOf, withColons } from "../network/ports.ts";
import { ntpServersOf } from "../network/routes.ts";
import type { RouterState } from "../state.ts";
import {
  bgpIpv6Neighbors,
  bgpNeighbors,
  bgpNeighborsJson,
  bgpSummary,
  bgpSummaryJson,
} from "./bgp-tables.ts";
import { render } from "./config.ts";
import type { Switch } from "./switch.ts";
import { bootedAt, TABLES_JSON } from "./tables.ts";

type Show<T> = Record<string, (device: RouterState, eos: Switch) => T>;

const [MODEL, VERSION] = ["vEOS-lab", "4.32.2F"];

const serialOf = ({ port }: RouterState): string => `LAB${String(port).padStart(8, "0")}`;
const fqdnOf = (eos: Switch): string => [eos.hostname, eos.top.value("dns domain") ?? []].flat().join(".");

export function configText(eos: Switch, config: StoredLines, command: string): string[] {
  return [
    `! Command: ${command}`,
    `! device: ${eos.hostname} (${MODEL}, EOS-${VERSION})`,
    "!",
    ...render(config),
    "end",
  ];
}

export function sessionDiff(eos: Switch, name: string, config: StoredLines): string[] {
  const text = (each: StoredLines): string => `${configText(eos, each, "show running-config").join("\n")}\n`;
  const { hunks } = structuredPatch("", "", text(eos.running), text(config), "", "", { context: 3 });
  const lines = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return lines.length === 0
    ? []
    : ["--- system:/running-config", `+++ session:/${name}-session-config`, ...lines];
}

function sessions(eos: Switch): string[] {
  const row = (name: string, state: string, user = "", terminal = ""): string =>
    `  ${name.padEnd(28)} ${state.padEnd(20)} ${user.padEnd(10)} ${terminal}`;
  return [
    "Maximum number of completed sessions: 1",
    "Maximum number of pending sessions: 5",
    ...(eos.timed ? [`Session with pending commit timer: ${eos.timed.name}`] : []),
    "",
    row("Name", "State", "User", "Terminal"),
    row("-".repeat(28), "-".repeat(20), "-".repeat(10), "-".repeat(8)),
    ...[...eos.sessions.values()].map(({ name, state, user }) => row(name, state, user, user && "vty3")),
  ];
}

function associations(device: RouterState): string[] {
  const rows = ntpServersOf(device).map(({ host, isReached, isFollowed }) => {
    const state = isReached
      ? "192.0.2.254      2 u   26   64  377    1.186    0.122   0.105"
      : ".INIT.          16 u    -   64    0    0.000    0.000   0.000";
    return `${isFollowed ? "*" : isReached ? "+" : " "}${host.slice(0, 15).padEnd(15)} ${state}`;
  });
  if (rows.length === 0) return ["NTP is disabled."];
  return [
    "     remote           refid      st t when poll reach   delay   offset  jitter",
    "=".repeat(78),
    ...rows,
  ];
}

export const SHOW: Show<string[]> = {
  "show version": (device) => [
    `Arista ${MODEL}`,
    `Serial number: ${serialOf(device)}`,
    `System MAC address: ${chassisOf(device)}`,
    "",
    `Software image version: ${VERSION}`,
    "",
    `Uptime: ${device.system.uptime.join(", ").replace(/, (?!.*,)/, " and ")}`,
  ],
  "show boot-config": () => ["Software image: flash:/vEOS-lab.swi", "Console speed: (not set)"],
  "show hostname": (_, eos) => [`Hostname: ${eos.hostname}`, `FQDN:     ${fqdnOf(eos)}`],
  "show running-config": (_, eos) => configText(eos, eos.running, "show running-config"),
  "show startup-config": (_, eos) => configText(eos, eos.startup, "show startup-config"),
  "show configuration sessions": (_, eos) => sessions(eos),
  "show configuration sessions detail": (_, eos) => sessions(eos),
  "show interfaces description": (device) => [
    "Interface      Status         Protocol       Description",
    ...portsOf(device).map(({ name, isEnabled, isUp, lines }) =>
      [
        name.replace(/^(..)\D*/, "$1"),
        isUp ? "up" : isEnabled ? "down" : "admin down",
        isUp ? "up" : "down",
        lines.value("description") ?? "",
      ]
        .map((cell) => cell.padEnd(14))
        .join(" ")
        .trimEnd(),
    ),
  ],
  "show ip interface brief": (device) => [
    "Interface        IP Address           Status",
    ...portsOf(device).flatMap(({ name, isEnabled, isUp, lines }) => {
      const address = lines.value("ip address");
      return address
        ? [`${name.padEnd(16)} ${address.padEnd(20)} ${isUp ? "up" : isEnabled ? "down" : "admin down"}`]
        : [];
    }),
  ],
  "show ip bgp summary": bgpSummary,
  "show ip bgp summary vrf all": bgpSummary,
  "show ip bgp neighbors": bgpNeighbors,
  "show ip bgp neighbors vrf all": bgpNeighbors,
  "show ipv6 bgp peers vrf all": bgpIpv6Neighbors,
  "show ntp associations": associations,
  "show processes top once": () => [
    "%Cpu(s):  3.5 us,  0.5 sy,  0.0 ni, 96.0 id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st",
    "MiB Mem :   3889.2 total,    150.3 free,   1104.5 used,   2634.4 buff/cache",
  ],
  "show accounting": (device) => [`Commands: ${device.commandCount}`],
  "show login": (device) => [
    `     Successful logins: ${device.logins}`,
    `     Failed logins: ${device.refusals}`,
  ],
};

/** What `| json` gives. */
export const SHOW_JSON: Show<object> = {
  "show version": (device) => ({
    mfgName: "Arista",
    modelName: MODEL,
    serialNumber: serialOf(device),
    systemMacAddress: withColons(chassisOf(device)),
    version: VERSION,
    internalVersion: `${VERSION}-lab`,
    bootupTimestamp: bootedAt(device),
    uptime: Date.now() / 1000 - bootedAt(device),
  }),
  "show hostname": (_, eos) => ({ hostname: eos.hostname, fqdn: fqdnOf(eos) }),
  "show ip bgp summary": bgpSummaryJson,
  "show ip bgp summary vrf all": bgpSummaryJson,
  "show ip bgp neighbors vrf all": bgpNeighborsJson,
  "show ipv6 bgp summary vrf all": () => ({ vrfs: {} }),
  ...TABLES_JSON,
};
