// The text of a lab's config and pillar. Relative paths start from the config folder.
import type { Router } from "./router/index.ts";

export const MASTER_CONFIG = `root_dir: var
interface: 127.0.0.1
ret_port: 0 # any free port
auto_accept: true # for a lab only
file_roots:
  base: [salt]
pillar_roots:
  base: [pillar]
`;

export function proxyConfig(masterPort: number): string {
  return `root_dir: var\nmaster: 127.0.0.1\nmaster_port: ${masterPort}\n`;
}

export const COMMON_PILLAR = "pillar/common.sls";

export function commonPillar(ntpServer = "ntp1.lab.example"): string {
  return `ntp:\n  server: ${ntpServer}\n`;
}

/** `control` is the id of the deltaproxy that serves all the routers, if they are packed. */
export function pillarFiles(routers: Router[], control?: string): Record<string, string> {
  const ids = routers.map(({ hostname }) => hostname);
  const top = [
    "base:",
    "  'r*':",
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
