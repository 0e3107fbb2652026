import assert from "node:assert/strict";
import { offlineSyntax } from "../../src/network/config/offline.ts";
import { diffTrees } from "../../src/network/config/tree/diff.ts";
import { ConfigNode } from "../../src/network/config/tree/node.ts";
import { matches } from "../../src/network/config/tree/patterns.ts";
import { printDiff } from "../../src/network/config/tree/print.ts";

const linesOf = (nodes) => nodes.map(({ line }) => line);
const port = (at) => `interface GigabitEthernet0/${at}`;
const PORTS = Array.from({ length: 20 }, (_, at) => `${port(at)}\n channel-group ${at} mode on\n`).join("");

describe("a config tree", () => {
  it("stays as it is when a copy, or a copy of that, is changed", async () => {
    const ios = await offlineSyntax("ios");
    const text = "router bgp 1\n address-family ipv6\n  network 2001:db8::/32\n exit-address-family\n";
    const root = ios.parse(text);
    const copy = root.clone();
    const second = copy.clone();
    const [family] = second.items[0].items;
    family.delete(family.items[0]);
    assert.deepEqual([ios.print(root), ios.print(copy)], [text, text]);
    assert.match(printDiff(diffTrees(root, second)), /^- {2}network 2001:db8::\/32$/m);
  });

  it("leaves an array of a section's lines as it was when the section changes", () => {
    const root = new ConfigNode("");
    const first = root.add(new ConfigNode("a"));
    const { items } = root;
    root.add(new ConfigNode("b"));
    root.delete(first);
    assert.deepEqual([linesOf(items), linesOf(root.items)], [["a"], ["b"]]);
  });

  it("finds sections by their lines, later ones too, without giving the others", async () => {
    const root = (await offlineSyntax("ios")).parse(PORTS).clone();
    assert.deepEqual(linesOf(root.holding(["channel-group 7"])), [port(7)]);
    root.get(port(2)).add(new ConfigNode("channel-group 7 mode active"));
    root.add(new ConfigNode(port(30))).add(new ConfigNode("channel-group 7"));
    root.delete(root.get(port(7)));
    assert.deepEqual(linesOf(root.holding(["channel-group 7"])), [port(2), port(30)]);
  });

  it("gives a bundle's line to a port that has joined it earlier in the same load", async () => {
    const ios = await offlineSyntax("ios");
    const bundle = (mtu) => `interface Port-channel7\n mtu ${mtu}\n`;
    const load = `${bundle(2000)}${port(3)}\n channel-group 7 mode on\n${bundle(9000)}`;
    const after = ios.predict(ios.parse(PORTS), load, false);
    const jumbo = after.items.filter(({ items }) => linesOf(items).includes("mtu 9000"));
    assert.deepEqual(linesOf(jumbo), [port(3), port(7), "interface Port-channel7"]);
  });
});

describe("a list of rules", () => {
  it("matches a line just when one of them does", () => {
    const rules = [/^(a)b/, /^(?<twice>x)\k<twice>/, /^(y)\1/, /^END/i, /(?<=^key )\d$/];
    for (const line of ["ab", "AB", "xx", "x", "yy", "y", "end", "key 7", "my key 7", ""])
      assert.equal(
        matches(rules, line),
        rules.some((rule) => rule.test(line)),
        line,
      );
  });
});
