import assert from "node:assert/strict";
import fc from "fast-check";
import { syntaxOf } from "../../src/network/config/indented/index.ts";
import { diffTrees } from "../../src/network/config/tree/diff.ts";
import { printDiff } from "../../src/network/config/tree/print.ts";
import { RULES } from "../fuzz/subjects/config.ts";

const syntax = syntaxOf(RULES.ios);
const HEAD = "ip access-list extended E";
const configOf = (lines) => `hostname r1\n${HEAD}\n ${lines.join("\n ")}\nend\n`;
const treeOf = (lines) => syntax.parse(configOf(lines));
const commandsFor = (from, to) => syntax.commands(treeOf(from), treeOf(to)).map((line) => line.trim());

/** A list as IOS keeps it, written apart from Brine's own model. A remark goes with the next entry that is typed. */
class AccessList {
  entries = new Map();
  remarks = [];

  constructor(lines) {
    for (const line of lines) this.type(line);
  }

  type(line) {
    const [first, second, ...rest] = line.split(" ");
    if (line === HEAD) return;
    if (first === "ip") return this.resequence(Number(rest[2]), Number(rest[3]));
    if (first === "remark") return void this.remarks.push({ line });
    if (line.startsWith("no remark")) {
      const remark = this.inOrder(this.remarks).find((each) => `no ${each.line}` === line);
      return void (this.remarks = this.remarks.filter((each) => each !== remark));
    }
    if (first === "no") {
      const [number = Number(second)] = [...this.entries].find(([, text]) => `no ${text}` === line) ?? [];
      return assert.ok(this.entries.delete(number), `${line}: there is no such entry`);
    }
    if (first === "permit") return this.type(`${Math.max(0, ...this.entries.keys()) + 10} ${line}`);
    const text = [second, ...rest].join(" ");
    assert.ok(!this.entries.has(Number(first)), `${line}: duplicate sequence number`);
    assert.ok(![...this.entries.values()].includes(text), `${line}: the list has this entry`);
    this.entries.set(Number(first), text);
    for (const remark of this.remarks) remark.number ??= Number(first);
  }

  resequence(first, step) {
    const numbers = [...this.entries.keys()].sort((a, b) => a - b);
    const placeOf = (number) => first + step * numbers.filter((each) => each < number).length;
    this.remarks = this.inOrder(this.remarks).map(({ line, number }) => ({ line, number: placeOf(number) }));
    this.entries = new Map(numbers.map((number) => [placeOf(number), this.entries.get(number)]));
  }

  inOrder(some) {
    return some.toSorted((a, b) => (a.number ?? 1e9) - (b.number ?? 1e9));
  }

  get lines() {
    const entries = [...this.entries].map(([number, text]) => ({ number, line: `${number} ${text}` }));
    return this.inOrder([...this.remarks, ...entries]).map(({ line }) => line);
  }
}

/** Lists that have much in common. Each remark stands once, unless `repeats`. */
function lists(repeats) {
  const entry = fc.record({ host: fc.nat(6), remarks: fc.array(fc.nat(repeats ? 1 : 8), { maxLength: 2 }) });
  const entries = fc.uniqueArray(entry, { selector: ({ host }) => host, minLength: 1 });
  const steps = fc.oneof(fc.constant([]), fc.array(fc.constantFrom(1, 5, 10, 10, 20), { maxLength: 7 }));
  return fc.tuple(entries, steps, fc.boolean()).map(([some, steps, isSorted]) => {
    const seen = new Set();
    let number = 0;
    return (isSorted ? some.toSorted((a, b) => a.host - b.host) : some).flatMap(({ host, remarks }, at) => [
      ...remarks
        .filter((each) => repeats || seen.size < seen.add(each).size)
        .map((each) => `remark r${each}`),
      `${(number += steps[at] ?? 10)} permit ip host 10.0.0.${host} any`,
    ]);
  });
}

const check = (repeats, property) =>
  fc.assert(fc.property(lists(repeats), lists(repeats), property), {
    seed: 5,
    numRuns: Number(process.env.RUNS ?? 500),
  });

describe("editing an access list that has remarks", () => {
  const [SSH, DENY] = ["permit tcp any any eq 22", "30 deny ip host 10.0.0.2 any"];

  it("leaves an entry alone that another passes with its remark", () => {
    const [from, to] = [
      ["10 permit icmp any any", "remark ssh", `20 ${SSH}`, DENY],
      ["10 permit icmp any any", DENY, "remark ssh", `45 ${SSH}`],
    ];
    assert.deepEqual(commandsFor(from, to), [HEAD, "no remark ssh", "remark ssh", "no 20", `45 ${SSH}`]);
  });

  it("shows a remark that moves as that remark, and as no entry", () => {
    const [from, to] = [treeOf(["remark x", `20 ${SSH}`, DENY]), treeOf([`20 ${SSH}`, "remark x", DENY])];
    assert.equal(printDiff(diffTrees(from, to)), ` ${HEAD}\n- remark x\n+ remark x`);
  });

  it("reaches any list, with each remark in its place", () =>
    check(false, (from, to) => {
      assert.deepEqual(new AccessList([...from, ...commandsFor(from, to)]).lines, to);
    }));

  it("reaches any list's entries where remarks repeat, with as many of each remark", () =>
    check(true, (from, to) => {
      const { lines } = new AccessList([...from, ...commandsFor(from, to)]);
      const entriesIn = (all) => all.filter((line) => !line.startsWith("remark"));
      assert.deepEqual(entriesIn(lines), entriesIn(to));
      assert.deepEqual(lines.toSorted(), to.toSorted());
    }));

  it("reaches the entries of a list that is shown with no numbers", () =>
    check(true, (from, to) => {
      const bare = (lines) => lines.map((line) => line.replace(/^\d+ /, ""));
      const { lines } = new AccessList([...from, ...commandsFor(bare(from), bare(to))]);
      const entriesIn = (all) => bare(all).filter((line) => !line.startsWith("remark"));
      assert.deepEqual(entriesIn(lines), entriesIn(bare(to)));
    }));

  it("notes a remark that its removal cannot tell from another", () => {
    const [from, to] = [
      ["remark -", `20 ${SSH}`, "remark -", DENY],
      ["remark -", `20 ${SSH}`, DENY],
    ].map(treeOf);
    assert.match(syntax.guesses(from, to, diffTrees(from, to), false)[0], /more than once.*: remark -$/);
  });
});

describe("two entries under one number", () => {
  const running = treeOf(["10 permit icmp any any"]);

  it("are refused in a whole config", () => {
    const text = configOf(["10 deny icmp any any", "10 permit ip any any"]);
    assert.throws(() => syntax.predict(running, text, true), /line 4 has the number of an earlier entry/);
  });

  it("are noted in a merge", () => {
    const after = syntax.predict(running, `${HEAD}\n 10 permit ip any any`, false);
    const notes = syntax.guesses(running, after, diffTrees(running, after), true);
    assert.match(notes.join(), /another has their number.*\n10 permit ip any any/);
  });
});
