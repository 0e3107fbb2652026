// The sites and roles of a lab's routers, and the files that describe that network to Brine.
import type { Router } from "./router/index.ts";
import { neighborsOf } from "./router/network/ports.ts";

const CITIES = "lon ams fra mad mil osl vie waw zrh dub lis hel".split(" ");

/** Each site is a run of the row. There are about as many sites as a site has routers. */
const siteSize = (routers: Router[]): number => Math.ceil(Math.sqrt(routers.length));

export const firstSite = (routers: Router[]): Router[] => routers.slice(0, siteSize(routers));

function placeOf(router: Router, routers: Router[]): { site: string; role: string } {
  const size = siteSize(routers);
  const site = Math.floor((router.number - 1) / size);
  const round = Math.floor(site / CITIES.length);
  return {
    site: `${CITIES[site % CITIES.length]}${round === 0 ? "" : round + 1}`,
    role: "eos" in router ? "access" : (router.number - 1) % size === 0 ? "edge" : "core",
  };
}

export const LOG_HOST = "logging host 192.0.2.20";
const OLD_LOG_HOST = "logging host 192.0.2.21";
const baseline = (site: string): string => `${LOG_HOST}\nsnmp-server location ${site}\n`;

/** Gives each router what its highstate asks for, and a line for a plan to remove. */
export function configureSites(routers: Router[]): void {
  for (const router of routers) router.console(baseline(placeOf(router, routers).site) + OLD_LOG_HOST);
}

/** Reading every table of every router would make a large lab slow to start. */
const MAX_SEARCHABLE = 100;

const NETWORK_PILLAR = `site: {{ grains.site }}
role: {{ grains.role }}
mine_functions:
  net.lldp: []
{% if opts.id[1:] | int <= ${MAX_SEARCHABLE} %}
  net.arp: []
  net.interfaces: []
  net.ipaddrs: []
  net.mac: []
{% endif %}
schedule:
  backup: {function: net.backup, cron: '0 3 * * *', splay: 600}
`;

const NEW_LOG_HOST = `no ${OLD_LOG_HOST}
logging host 192.0.2.22
{% if grains.role == 'edge' %}
logging source-interface Loopback0
{% endif %}
`;

export function siteFiles(routers: Router[], masterFolders: string[]): Record<string, string> {
  const grains = routers.map((router): [string, string] => {
    const { site, role } = placeOf(router, routers);
    return [`proxy.d/${router.hostname}/grains.conf`, `grains: {site: ${site}, role: ${role}}\n`];
  });
  return {
    ...Object.fromEntries(grains),
    "pillar/network.sls": NETWORK_PILLAR,
    "salt/top.sls": "base:\n  'r*':\n    - baseline\n",
    "salt/baseline.sls": "baseline:\n  netconfig.managed:\n    - template_name: salt://baseline.jinja\n",
    "salt/baseline.jinja": baseline("{{ pillar.site }}"),
    "salt/new-log-host.jinja": NEW_LOG_HOST,
    "salt/cabling.csv": cabling(routers),
    ...Object.fromEntries(
      masterFolders.map((each) => [`${each}master.d/lab-cabling.conf`, "cabling_file: salt://cabling.csv\n"]),
    ),
  };
}

/** Every cable as it lies, but for the one from r2 to r3, which belongs in another port. */
function cabling(routers: Router[]): string {
  const rows = routers.flatMap((router) =>
    neighborsOf(router)
      .filter(({ router: far }) => !far || far.number > router.number)
      .map(({ port, name, remotePort, router: far }) => [
        router.hostname,
        port.name,
        far?.hostname ?? name,
        far?.number === 3 ? "Ethernet3" : remotePort,
      ]),
  );
  return ["device,interface,neighbor,neighbor_interface", ...rows.map((row) => row.join(",")), ""].join("\n");
}
