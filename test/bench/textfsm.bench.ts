// TextFSM beside Python's: the parser alone, and `textfsm.extract` as a whole job on a minion. Each call of any of the
// three reads a template's file that it has not seen, and compiles it. All keep their latest regular expressions.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../src/base/package.ts";
import { withRegexLimit } from "../../src/base/regex/index.ts";
import { parserOf } from "../../src/network/textfsm/index.ts";
import { asFast, Peer } from "./peers.ts";
import { median, milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const KINDS: Record<string, [template: string, row: (at: number) => string]> = {
  "a table": [
    String.raw`Value PORT (\S+)
Value ADDRESS (\S+)
Value STATUS (up|down|administratively down)
Value PROTOCOL (up|down)

Start
  ^Interface\s+IP-Address
  ^$PORT\s+$ADDRESS\s+\w+\s+\w+\s+$STATUS\s+$PROTOCOL\s*$$ -> Record
  ^. -> Error
`,
    (at) =>
      `GigabitEthernet0/${at}   10.${at >> 8}.${at & 255}.1   YES manual ${at % 7 ? "up" : "administratively down"}   up\n`,
  ],
  "Filldown and List": [
    String.raw`Value Filldown VRF (\S+)
Value Required PREFIX (\d+(?:\.\d+){3}/\d+)
Value METRIC (\d+)
Value List HOPS (\d+(?:\.\d+){3})

Start
  ^\S -> Continue.Record
  ^VRF: $VRF
  ^$PREFIX, metric $METRIC
  ^\s+via $HOPS
`,
    (at) =>
      `${at % 20 ? "" : `VRF: v${at}\n`}10.${at >> 8}.${at & 255}.0/24, metric ${at}\n  via 192.0.2.1\n  via 192.0.2.2\n`,
  ],
  "several states": [
    String.raw`Value Required NAME (\S+)
Value LINK (\w+)
Value DESCRIPTION (.*\S)
Value MTU (\d+)
Value INPUT (\d+)
Value ERRORS (\d+)

Start
  ^$NAME is $LINK -> Port

Port
  ^\s+Description: $DESCRIPTION
  ^\s+MTU $MTU bytes
  ^\s+Counters -> Counters

Counters
  ^\s+$INPUT packets input
  ^\s+$ERRORS input errors -> Record Start
`,
    (at) =>
      `Ethernet${at} is up\n  Description: to rack ${at}\n  Hardware is Ethernet\n  MTU 9214 bytes\n  Counters\n    ${at * 977} packets input\n    ${at % 3} input errors\n`,
  ],
};
const SIZES = [
  { rows: 50, target: 2, calls: 100, rounds: 9 },
  { rows: 50_000, target: 3, calls: 1, rounds: 3 },
];

export async function measure(): Promise<Figure[]> {
  const peer = Peer.find("textfsm", ["textfsm"])?.();
  if (!peer) return [];
  const fileRoot = mkdtempSync(join(tmpdir(), "brine-bench-"));
  const minion = await (await import(packagePath("dist", "testing.js"))).startTestMinion({ fileRoot });
  const figures: Figure[] = [];
  let files = 0;
  const newFile = (template: string): string => {
    const name = `${++files}.textfsm`;
    writeFileSync(join(fileRoot, name), `# ${name}\n${template}`);
    return name;
  };
  const ways = {
    "the parser": (name, text) =>
      parserOf([{ file: name, text: readFileSync(join(fileRoot, name), "utf8") }])(text),
    "a whole job": async (name, text) => (await minion.call("textfsm.extract", [`salt://${name}`, text])).out,
  };
  const guarded = [];
  for (let call = 0; call < 1000; call++)
    guarded.push(await milliseconds(async () => withRegexLimit(() => {})));
  console.log(`The guard against slow patterns alone takes ${median(guarded).toFixed(3)} ms of a whole job.`);
  try {
    for (const { rows, target, calls, rounds } of SIZES) {
      for (const [kind, [template, row]] of Object.entries(KINDS)) {
        const text = Array.from({ length: rows }, (_, at) => row(at)).join("");
        const times = { peer: [], "the parser": [], "a whole job": [] };
        // The first round warms each, and checks the records.
        for (let round = 0; round <= rounds; round++) {
          const names = Array.from({ length: calls }, () => newFile(template));
          const templates = names.map((name) => join(fileRoot, name));
          const { ms, records } = await peer.ask({ templates, text, show: round === 0 });
          if (round > 0) times.peer.push(ms);
          for (const [way, parse] of Object.entries(ways)) {
            let ours;
            const taken = [];
            for (const name of names)
              taken.push(await milliseconds(async () => (ours = await parse(name, text))));
            assert.equal(ours.length, rows);
            if (round > 0) times[way].push(median(taken));
            else assert.deepEqual(ours, records);
          }
        }
        for (const way of Object.keys(ways))
          figures.push(
            asFast(`${rows} rows with ${kind}, ${way}`, target, median(times[way]), median(times.peer)),
          );
      }
    }
  } finally {
    await Promise.all([peer.stop(), minion.stop()]);
    rmSync(fileRoot, { recursive: true });
  }
  return figures;
}
