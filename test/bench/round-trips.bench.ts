// Whole jobs of 1,000 lines, through a proxy, on a lab EOS router that is 50 ms away.
import assert from "node:assert/strict";
import { render } from "../../src/lab/router/eos/config.ts";
import { startEosRouter } from "../../src/lab/router/eos/index.ts";
import { startFarLink } from "../support/far-link.ts";
import { blockOf, LOGIN } from "../support/routers.ts";
import { Site } from "../support/site.ts";
import { milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const times = (count: number, make: (n: number) => string[]): string[] =>
  Array.from({ length: count }, (_, at) => make(at + 1)).flat();

const TENANTS = [
  ...times(100, (n) => [
    `vlan ${100 + n}`,
    `   name tenant-${n}`,
    `interface Vlan${100 + n}`,
    `   description Gateway of tenant ${n}`,
    `   ip address 10.1.${n}.1/24`,
    `ip route 10.2.${n}.0/24 10.1.${n}.2`,
  ]),
  "ip access-list EDGE",
  ...times(199, (n) => [`   ${n * 10} permit tcp 10.1.${n}.0/24 any eq ${8000 + n}`]),
  "router bgp 65000",
  ...times(199, (n) => [`   neighbor 10.3.${n}.2 remote-as ${65000 + n}`]),
];
const ROUTES = times(1000, (n) => [`ip route 10.${8 + (n >> 8)}.${n & 255}.0/24 192.0.2.1`]);

export async function measure(): Promise<Figure[]> {
  const router = await startEosRouter({ hostname: "r1", ...LOGIN });
  const link = await startFarLink(router.port, 50);
  const running = (): string[] => render(router.eos.running);
  const base = running().filter((line) => line !== "end");
  const proxy = { ...blockOf(router), platform: "eos", port: link.port };
  const site = await Site.start({ files: { "pillar/common.sls": JSON.stringify({ proxy }) } });
  const job = async (what: string, lines: string[], ...flags: string[]): Promise<Figure> => {
    const before = link.roundTrips;
    const time = await milliseconds(async () => {
      const { diff } = await site.call("r1", "net.load_config", `text=${lines.join("\n")}`, ...flags);
      assert.ok(diff.includes(lines.at(-1).trim()));
    });
    const detail = `${lines.length} lines in ${(time / 1000).toFixed(1)} s`;
    return { what, value: link.roundTrips - before, unit: "round trips", target: 100, detail };
  };
  const lacking = (lines: string[]): string[] => lines.filter((line) => !running().includes(line));
  try {
    const figures = [await job("a dry run of VLANs, gateways, a list and BGP", TENANTS, "test=True")];
    assert.equal(router.eos.commits, 0);
    figures.push(await job("a push of the same", TENANTS));
    assert.deepEqual(lacking(TENANTS), []);
    figures.push(await job("a replacement by static routes", [...base, ...ROUTES], "replace=True"));
    assert.deepEqual([lacking(ROUTES), lacking(TENANTS)], [[], TENANTS]);
    return figures;
  } finally {
    await site.close();
    link.close();
    await router.close();
  }
}
