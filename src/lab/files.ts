// The text of a lab's config and pillar. Relative paths start from the config folder.
import type { Router } from "./router/index.ts";
import { IMAGE_MARK } from "./router/system.ts";

/** `top` leads from the config folder to the lab's. */
export function masterConfig(port = 0, top = ""): string {
  return `root_dir: var
interface: 127.0.0.1
ret_port: ${port || "0 # any free port"}
auto_accept: true # for a lab only
syslog: {port: 0} # any free port
file_roots:
  base: [${top}salt]
pillar_roots:
  base: [${top}pillar]
`;
}

export function proxyConfig(ports: number[]): string {
  if (ports.length === 1) return `root_dir: var\nmaster: 127.0.0.1\nmaster_port: ${ports[0]}\n`;
  const masters = ports.map((port) => `'127.0.0.1:${port}'`).join(", ");
  return `root_dir: var\nmaster: [${masters}]\nrandom_master: true\n`;
}

export const peerConfig = (setting: string): string => `router bgp 64496\n neighbor 203.0.113.2 ${setting}\n`;

/** A good change, one that breaks the BGP session, and an image for the IOS routers. */
export const SAMPLE_FILES = {
  "salt/peer-name.conf": peerConfig("description transit"),
  "salt/wrong-as.conf": peerConfig("remote-as 64501"),
  "salt/images/lab-17.12.4.bin": `${IMAGE_MARK}17.12.4\n`,
};

export const COMMON_PILLAR = "pillar/common.sls";

export function commonPillar(ntpServer = "ntp1.lab.example"): string {
  return `ntp:\n  server: ${ntpServer}\n`;
}

/** `control` is the id of the deltaproxy that serves all the routers, if they are packed. */
export function pillarFiles(routers: Router[], control?: string, hasSites = false): Record<string, string> {
  const ids = routers.map(({ hostname }) => hostname);
  const top = [
    "base:",
    "  'r*':",
    ...(hasSites ? ["    - network"] : []),
    "    - common",
    "    - devices.{{ opts.id }}",
    ...(control ? [`  ${control}:`, `    - ${control}`] : []),
  ];
  return {
    "pillar/top.sls": `${top.join("\n")}\n`,
    [COMMON_PILLAR]: commonPillar(),
    ...Object.fromEntries(routers.map((router) => [`pillar/devices/${router.hostname}.sls`, device(router)])),
    ...(control && {
      [`pillar/${control}.sls`]: `proxy:\n  proxytype: deltaproxy\n  ids:\n${ids.map((id) => `    - ${id}\n`).join("")}`,
    }),
  };
}

function device(router: Router): string {
  const { port, username, password } = router;
  return `proxy:
  proxytype: cli
  platform: ${"eos" in router ? "eos" : "ios"}
  host: 127.0.0.1
  port: ${port}
  username: ${username}
  password: '${password}'
`;
}
