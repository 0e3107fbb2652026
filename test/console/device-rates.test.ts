import assert from "node:assert/strict";
import { rateText, Traffic } from "../../src/console/device/rates.ts";
import { linesWith, valueLines } from "../../src/console/ui/value-lines.ts";

/** The inward rates after readings of `[seconds, octets, other counters]`. "missed" is a reading that failed. */
function ratesOf(...readings) {
  const traffic = new Traffic();
  for (const reading of readings) {
    if (reading === "missed") traffic.miss();
    else
      traffic.add(1000 * reading[0], { e1: { rx_octets: reading[1], tx_octets: -1, ...reading[2] } }, 1000);
  }
  const { points } = traffic.ports.get("e1");
  assert.ok(points.every(({ out }) => out === null));
  return points.map((point) => point.in);
}

describe("a port's rates", () => {
  it("are counted over the real time between readings", () => {
    assert.deepEqual(ratesOf([0, 0], [5, 1000], [13, 2000]), [1600, 1000]);
  });

  it("are exact for counters past 2^53", () => {
    assert.deepEqual(ratesOf([0, 2 ** 53 - 1], [8, 2n ** 53n + 2n], [16, 2n ** 53n + 3n]), [3, 1]);
  });

  it("have a gap where a counter wraps, is cleared or reads zero once", () => {
    assert.deepEqual(ratesOf([0, 2 ** 32 - 9], [8, 2 ** 32 - 1], [16, 7], [24, 15], [32, 23]), [8, null, 8]);
    assert.deepEqual(ratesOf([0, 1e9], [8, 1e9 + 8], [16, 0], [24, 1e9 + 24], [32, 1e9 + 32]), [8, null, 8]);
    const cleared = [16, 5000, { rx_errors: 0 }];
    assert.deepEqual(ratesOf([0, 0, { rx_errors: 3 }], [8, 8, { rx_errors: 3 }], cleared), [8, null]);
  });

  it("have a gap where a counter is unknown, or a reading was missed", () => {
    for (const unknown of [-1, null])
      assert.deepEqual(ratesOf([0, 0], [8, 8], [16, unknown], [24, 1e9], [32, 1e9 + 8]), [8, null, null, 8]);
    assert.deepEqual(ratesOf([0, 0], [8, 8], "missed", "missed", [24, 24], [32, 32]), [8, null, 8]);
  });

  it("show no zero between the updates of a slow counter, and do for an idle port", () => {
    assert.deepEqual(ratesOf([0, 0], [5, 0], [10, 100], [15, 100], [20, 200]), [80, 80]);
    assert.deepEqual(ratesOf([0, 9], [5, 9], [10, 9], [15, 9], [20, 9]), [0, 0]);
  });

  it("take nothing from a reading that comes too soon, or after the clock went back", () => {
    assert.deepEqual(ratesOf([0, 0], [0.1, 800], [8, 800]), [800]);
    assert.deepEqual(ratesOf([100, 0], [108, 8], [50, 16], [58, 32]), [16]);
  });

  it("are written with three digits", () => {
    const texts = ["0 bit/s", "0.5 bit/s", "12.3 kbit/s", "1 Mbit/s", "400 Gbit/s"];
    assert.deepEqual([0, 0.5, 12_345, 999_900, 4e11].map(rateText), texts);
  });
});

describe("a value as lines", () => {
  const textOf = (lines) =>
    lines.map(({ depth, lead, text }) => `${"  ".repeat(depth)}${lead} ${text}`.trimEnd());
  const lines = valueLines({
    ntp: { servers: ["a", { host: "b", prefer: true }] },
    motd: "x\ny\n",
    no: null,
  });

  it("nests mappings, lists and text of several lines", () => {
    const nested = ["ntp:", "  servers:", "    - a", "    - host: b", "      prefer: True"];
    assert.deepEqual(textOf(lines), [...nested, "motd:", "   x", "   y", "no: none"]);
  });

  it("finds a line under its keys, and all that is under a key", () => {
    assert.deepEqual(textOf(linesWith(lines, "NTP host")), ["ntp:", "  servers:", "    - host: b"]);
    assert.equal(linesWith(lines, "servers").length, 5);
  });
});
