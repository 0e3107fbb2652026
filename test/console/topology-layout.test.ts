import assert from "node:assert/strict";
import fc from "fast-check";
import { layOut } from "../../src/console/topology/layout.ts";
import { networkOf } from "../../src/console/topology/network.ts";
import { sceneOf } from "../../src/console/topology/scene.ts";
import { cablesOf, range } from "../support/networks.ts";

/** A name that begins with x is not managed. A device's group is its first letter. */
function sceneFor(pairs, { isGrouped = false, open = "", alone = [] } = {}) {
  const links = cablesOf(pairs).map(([device, port, neighbor, far]) => ({
    ...{ device, interface: port, neighbor, neighbor_interface: far },
    managed: neighbor[0] !== "x",
  }));
  const ids = [...new Set([...pairs.flat(), ...alone])].filter((id) => id[0] !== "x");
  const devices = ids.map((id) => ({ id, time: null, group: id[0] }));
  const details = { links, devices, unknown: {}, last_known: [], group_by: "grains:site" };
  return sceneOf(networkOf(details, isGrouped ? details : undefined), open);
}
const boxesFor = (pairs, options?) => [...layOut(sceneFor(pairs, options)).boxes.values()];
const edgesOf = ({ edges }) => edges.map(({ a, b, lines }) => `${a} ${b} ${lines.size}`);

describe("the topology's map", () => {
  it("lays no label on another, whatever the links and their order", () => {
    const name = fc.nat(40).map((at) => `r${at}${"-long".repeat(at % 4)}`);
    const property = fc.property(fc.array(fc.tuple(name, name), { maxLength: 90, size: "max" }), (pairs) => {
      const boxes = boxesFor(pairs, { alone: ["a", "b"] });
      for (const [at, a] of boxes.entries())
        for (const b of boxes.slice(at + 1))
          assert.ok(
            2 * Math.abs(a.x - b.x) > a.width + b.width || 2 * Math.abs(a.y - b.y) > a.height + b.height,
          );
      const places = (all) => all.map(({ x, y }) => [x, y]);
      assert.deepEqual(places(boxesFor(pairs.toReversed(), { alone: ["b", "a"] })), places(boxes));
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("puts spines in a row above their leaves, also if one has lost a link", () => {
    const pairs = range(6).flatMap((leaf) => range(3, (spine) => [`leaf${leaf}`, `spine${spine}`]));
    const boxes = boxesFor(pairs.slice(1));
    const [leaves, spines] = [boxes.slice(0, 6), boxes.slice(6)].map((tier) => [
      ...new Set(tier.map(({ y }) => y)),
    ]);
    assert.deepEqual([leaves.length, spines.length, spines[0] < leaves[0]], [1, 1, true]);
  });

  it("sums parallel links, a switch's many neighbours, and the links between groups", () => {
    const pairs = [
      ["a1", "a2"],
      ["a2", "a1"],
      ["a1", "b1"],
      ["a2", "b1"],
      ["a1", "xisp"],
      ["b1", "xisp"],
      ...range(5, (at) => ["a2", `x${at}`]),
    ];
    assert.deepEqual(edgesOf(sceneFor(pairs, { isGrouped: true })), [
      "g:a g:b 2",
      "g:a n:xisp 1",
      "g:b n:xisp 1",
    ]);
    assert.deepEqual(edgesOf(sceneFor(pairs, { isGrouped: true, open: "a" })), [
      "d:a1 d:a2 2",
      "d:a1 g:b 1",
      "d:a1 n:xisp 1",
      "d:a2 g:b 1",
      "d:a2 m:a2 5",
    ]);
  });
});
