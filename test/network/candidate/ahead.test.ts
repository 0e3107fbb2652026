import assert from "node:assert/strict";
import fc from "fast-check";
import { render } from "../../../src/lab/router/eos/config.ts";
import { startEosRouter } from "../../../src/lab/router/eos/index.ts";
import { startFarLink } from "../../support/far-link.ts";
import { Xr } from "../../support/scripted-xr.ts";
import { ACCOUNT, scripted, useAppliers } from "./support.ts";

const vlans = (count: number, end = ""): string =>
  Array.from({ length: count }, (_, at) => `vlan ${at + 2}\n   name v${at + 2}\n${end}`).join("");

describe("lines that are sent ahead into a candidate", function () {
  this.timeout(60_000);
  const connect = useAppliers();
  async function far(platform, router, options = {}) {
    const link = await startFarLink(router.port, 0);
    const rig = await connect(
      platform,
      { port: link.port, close: () => (link.close(), router.close()) },
      options,
    );
    const tripsOf = async (work) => {
      const before = link.roundTrips;
      await work();
      return link.roundTrips - before;
    };
    return { ...rig, router, tripsOf };
  }
  async function start(faults = {}, options = {}) {
    const router = await startEosRouter({ ...ACCOUNT, ...faults });
    const { eos } = router;
    return {
      ...(await far("eos", router, options)),
      running: () => render(eos.running).join("\n"),
      leftBehind: () => [
        eos.commits,
        [...eos.sessions.values()].filter(({ state }) => state !== "completed"),
      ],
      count: (line: string) => router.commands.filter((each) => each === line).length,
    };
  }

  for (const [how, text, faults] of [
    ["indented text", vlans(100)],
    ["text with no indentation", vlans(100).replace(/^ +/gm, "")],
    ["text with its own exits", vlans(100, "exit\n")],
    ["a device that echoes early", vlans(100), { earlyEcho: true }],
  ])
    it(`take few round trips for ${how}`, async () => {
      const { push, tripsOf, running, count } = await start(faults);
      const trips = await tripsOf(async () => assert.deepEqual((await push(text)).notes, []));
      assert.ok(trips < 20, String(trips));
      assert.equal(running().match(/vlan (\d+)\n +name v\1\n/g).length, 100);
      assert.equal(count("vlan 2"), 1);
    });

  it("leave what one line at a time leaves, with the same notices", async () => {
    const [ahead, plain] = [await start(), await start({}, { console: true })];
    const sections = fc.constantFrom(
      [
        "interface Ethernet1",
        "description one",
        "spanning-tree portfast",
        "speed auto",
        "switchport access vlan 9",
      ],
      ["interface Loopback2", "description two", "ip address 10.0.0.2/32"],
      ["interface Ethernet77", "description absent"],
      ["vlan 5", "name five"],
      ["ip access-list A", "10 permit ip any any", "remark x"],
      ["route-map M permit 10", "description map", "set metric 5"],
      ["router bgp 1", "neighbor 10.0.0.9 remote-as 2", "vrf red", " rd 1:1", "vrf blue", " rd 1:2"],
      ["management ssh", "idle-timeout 5"],
      ["ip route 10.9.0.0/16 10.0.0.1"],
      ["ntp server 10.0.0.7"],
    );
    const block = fc.tuple(sections, fc.nat(5), fc.constantFrom("", "", "!\n", "exit\n"));
    await fc.assert(
      fc.asyncProperty(
        fc.array(block, { minLength: 2, maxLength: 6 }),
        fc.constantFrom(" ", " ", ""),
        async (blocks, indent) => {
          const text = blocks
            .map(([lines, count, end]) => `${lines.slice(0, count + 1).join(`\n${indent}`)}\n${end}`)
            .join("");
          const outcome = ({ applier }) =>
            applier.open({ id: "20260101000000000001" }).then(async (draft) => {
              try {
                await draft.load({ text, replace: false });
                const { diff, notes } = await draft.predict();
                return { diff, notes };
              } catch (error) {
                return error.message;
              } finally {
                await draft.close();
              }
            });
          assert.deepEqual(await outcome(ahead), await outcome(plain));
        },
      ),
      { seed: 1, numRuns: 80 },
    );
    assert.ok((await ahead.tripsOf(() => ahead.preview(vlans(30)))) < 15, "it never fell back");
    assert.ok((await plain.tripsOf(() => plain.preview(vlans(30)))) > 90);
  });

  it("stop at a refusal, name its line, and send no further window", async () => {
    const { push, count, leftBehind } = await start({ refuse: /^name v9$/ });
    await assert.rejects(
      push(vlans(300)),
      /line 16, "name v9", was refused: % Invalid input\. Nothing was changed/,
    );
    assert.deepEqual(
      [count("vlan 2"), count("vlan 10"), count("vlan 200"), leftBehind()],
      [1, 1, 0, [0, []]],
    );
  });

  it("never take exit with them, which a refused section would turn into leaving the candidate", async () => {
    const { push, count, leftBehind } = await start({ refuse: /^vlan 2$/ });
    await assert.rejects(push(vlans(3, "exit\n")), /line 1, "vlan 2", was refused/);
    assert.deepEqual([count("exit"), leftBehind()], [0, [0, []]]);
  });

  it("never follow a line that no rule knows, which may ask", async () => {
    const { push, count, leftBehind } = await start({ askOn: /^speed/ });
    await assert.rejects(
      push("interface Ethernet1\n mtu 9000\n speed auto\n description x"),
      /line 3, .*it asked/,
    );
    assert.deepEqual([count("speed auto"), count("description x"), leftBehind()], [1, 0, [0, []]]);
  });

  it("commit nothing if a known line asks after all", async () => {
    const { push, leftBehind } = await start({ askOn: /^name v3$/ });
    await assert.rejects(push(vlans(5)), /line 4, "name v3", was refused: it asked/);
    assert.deepEqual(leftBehind(), [0, []]);
  });

  it("find the refused line on a device that drops its input at an error", async () => {
    const { push, leftBehind } = await start({ refuse: /^name v4$/, flushOnError: true });
    await assert.rejects(push(vlans(9)), /line 6, "name v4", was refused: % Invalid input/);
    assert.deepEqual(leftBehind(), [0, []]);
  });

  it("are typed again one at a time, into a new candidate, if their echo cannot be read", async () => {
    const { push, running, count } = await start({ longEcho: "scroll" });
    const description = `description ${"uplink to the core ".repeat(5)}end`;
    await push(`interface Ethernet1\n mtu 9000\n ${description}\n shutdown`);
    assert.ok(running().includes(description));
    assert.deepEqual([count("abort"), count("mtu 9000")], [1, 2]);
  });

  it("are typed again one at a time after words that are neither a refusal nor a known notice", async () => {
    const { push, count } = await start({ replies: { "name v3": "%1 Invalid input" } });
    assert.deepEqual((await push(vlans(3))).notes.slice(0, 1), ["%1 Invalid input"]);
    assert.equal(count("name v3"), 2);
  });

  it("do not land in the last section when the device ignores the start of the next", async () => {
    const { push, leftBehind } = await start({ ignore: /^vlan 3$/ });
    await assert.rejects(push(vlans(3)), /line 4, "name v3", was refused/);
    assert.deepEqual(leftBehind(), [0, []]);
  });

  it("keep a secret out of the transcript, by sending its line alone", async () => {
    const { session } = await start();
    assert.equal(session.takesAhead("neighbor 10.0.0.1 remote-as 1"), true);
    assert.equal(session.takesAhead("neighbor 10.0.0.1 password 0 not-for-logs"), false);
  });

  it("take few round trips on IOS XR", async () => {
    const xr = new Xr();
    const { push, tripsOf } = await far("iosxr", await scripted(xr.shell));
    const ports = Array.from({ length: 50 }, (_, at) => [
      `interface Loopback${at}`,
      ` description n${at}`,
    ]).flat();
    assert.ok((await tripsOf(() => push(ports.join("\n")))) < 20);
    assert.deepEqual(xr.lines, ["hostname r1", ...ports]);
    const prefixes = Array.from({ length: 100 }, (_, at) => ` 10.${at}.0.0/16 le 24${at < 99 ? "," : ""}`);
    const set = ["prefix-set OURS", ...prefixes, "end-set"];
    assert.ok((await tripsOf(() => push(set.join("\n")))) < 20);
    assert.deepEqual(xr.lines.slice(-set.length), set);
    assert.ok((await tripsOf(() => push(set.join("\n")))) < 20, "it warns that the set exists");
  });
});
