// The reader of every YAML file, beside PyYAML's CSafeLoader. Nothing is kept from one load to the next.
import assert from "node:assert/strict";
import { loadYaml } from "../../src/render/yaml/load.ts";
import { asFast, Peer } from "./peers.ts";
import { median, milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const SHAPES: Record<string, [head: string, entry: (at: number) => string]> = {
  "anchors and folded text": [
    "defaults: &defaults\n  mtu: 9000\n  enabled: true\nservers: &ntp [192.0.2.1, 192.0.2.2]\nports:\n",
    (at) =>
      `  port${at}:\n    <<: *defaults\n    vlan: ${at % 4000}\n    ntp: *ntp\n    description: >\n      Link ${at} to the core,\n      patched in rack ${at % 40}.\n`,
  ],
  "plain lists and quotes": [
    "",
    (at) =>
      `- name: peer${at}  # a comment\n  address: 10.${at >> 8}.${at & 255}.1\n  policy: {in: "from-${at}", out: 'to-${at}'}\n  tags:\n    - edge\n    - ${at}\n`,
  ],
};
const SIZES = [
  { entries: 50, target: 0.5, times: 50, rounds: 7 },
  { entries: 10_000, target: 1, times: 1, rounds: 3 },
];

export async function measure(): Promise<Figure[]> {
  const peer = Peer.find("yaml", ["yaml.cyaml"])?.();
  if (!peer) return [];
  const figures: Figure[] = [];
  try {
    for (const { entries, target, times, rounds } of SIZES) {
      for (const [shape, [head, entry]] of Object.entries(SHAPES)) {
        const text = head + Array.from({ length: entries }, (_, at) => entry(at)).join("");
        const load = (): void => {
          for (let time = 0; time < times; time++) loadYaml(text, "bench");
        };
        load();
        assert.deepEqual(loadYaml(text, "bench"), (await peer.ask({ text, times, show: true })).value);
        const [ours, theirs]: number[][] = [[], []];
        for (let round = 0; round < rounds; round++) {
          theirs.push((await peer.ask({ text, times, show: false })).ms / times);
          ours.push((await milliseconds(load)) / times);
        }
        figures.push(asFast(`${entries} entries with ${shape}`, target, median(ours), median(theirs)));
      }
    }
  } finally {
    await peer.stop();
  }
  return figures;
}
