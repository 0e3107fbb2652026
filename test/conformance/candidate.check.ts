import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseRules } from "../../src/network/config/candidate/index.ts";
import { linesOf } from "../../src/network/config/candidate/cli/dialogue.ts";
import { CommandScreen } from "../../src/network/config/candidate/cli/screen.ts";
import { planSteps } from "../../src/network/config/candidate/cli/typed.ts";
import { applierFor } from "../../src/network/config/index.ts";
import { diffTrees } from "../../src/network/config/tree/diff.ts";
import { loadYaml } from "../../src/render/yaml/load.ts";
import { applyLoads, predictLoads } from "../support/applier-contract.ts";
import { useBench } from "../support/device.ts";
import { startReplay } from "../support/replay.ts";

const CORPUS = process.env.BRINE_SHARED && join(process.env.BRINE_SHARED, "corpus");

/**
 * The recordings are of another tool. For each of our commands: the one that it sent to the same end, or a reply of
 * ours. A device refuses to print its candidate, which no recording has, so its recorded diff decides.
 */
const PLATFORMS = {
  eos: {
    prompts: ["localhost#", "localhost(config-s-scrapl)#"],
    as: { "show running-config | no-more | exclude ! Time:": "show running-config" },
    ours: {
      "show configuration sessions detail": "Maximum number of completed sessions: 1",
      "show session-config": "% Invalid input",
    },
  },
  iosxr: {
    prompts: ["RP/0/RP0/CPU0:ios#", "RP/0/RP0/CPU0:ios(config)#"],
    as: { "do show running-config": "show running-config" },
    ours: { "show configuration merge": "% Invalid input", "show configuration": "% Invalid input" },
  },
  junos: {
    prompts: ["\nboxen> ", "\n[edit]\nboxen# "],
    as: {
      "run show configuration | display omit": "run show configuration",
      "show configuration | display omit": "run show configuration",
    },
    ours: { "show | display omit": "syntax error." },
  },
};

describe("devices with a candidate config, by public recordings", function () {
  this.timeout(120_000);
  before(function () {
    if (!CORPUS) this.skip();
  });
  const bench = useBench();
  const devices = [];
  afterEach(() => Promise.all(devices.splice(0).map((device) => device.close())));

  /** Commands get their recorded replies. Lines of config are taken, and move the prompt as they did. */
  async function replay(platform, scenario, changes = {}) {
    const { exchange } = JSON.parse(
      readFileSync(join(CORPUS, "commits", `${platform}_${scenario}.json`), "utf8"),
    );
    const {
      prompts: [outside, inside],
      as,
      ours,
    } = PLATFORMS[platform];
    // A line that stands in many sections gets the reply of the next one.
    let next = 0;
    const recorded = (line) => {
      const isIt = ({ send }) => send.trim() === line;
      const at = exchange.findIndex((each, index) => index >= next && isIt(each));
      if (at >= 0 && !/^(\w+ )?(show|commit|exit|terminal|$)/.test(line)) next = at + 1;
      return (exchange[at] ?? (/^(\w+ )?(show|commit)/.test(line) ? exchange.find(isIt) : undefined))?.reply;
    };
    const bodyOf = (reply) =>
      reply
        .replace(/\n(\n\[edit\])?\n?.*$/, "")
        .split("\n")
        .slice(1)
        .join("\n");
    let [prompt, textEnd, isLoaded] = [outside, undefined, false];
    const answer = (line) => {
      if (textEnd !== undefined && line !== textEnd) return "";
      if (textEnd !== undefined)
        return ((textEnd = undefined), `${line === "\x04" ? "load complete\n" : ""}${prompt}`);
      if (/^load .* terminal$/.test(line))
        return (([textEnd, isLoaded] = ["\x04", true]), "[Type ^D at a new line to end input]\n");
      if (platform === "eos" && /^banner /.test(line))
        return ((textEnd = "EOF"), "Enter TEXT message. Type 'EOF' on its own line to end.\n");
      if (platform === "iosxr" && /^banner \w+ \S$/.test(line)) return ((textEnd = line.at(-1)), "");
      if (line === "commit replace") return recorded(line).slice(line.length + 1);
      if (/^(configure|exit$)/.test(line)) prompt = inside;
      if (/^(abort|exit configuration-mode)$/.test(line)) prompt = outside;
      if (line === "rollback 0" || line === "commit") isLoaded = false;
      if (line === "show | compare" && !isLoaded) return prompt;
      const reply = recorded(as[line] ?? line);
      const output =
        changes[line]?.(reply && bodyOf(reply)) ??
        ours[line] ??
        (/^(\w+ )?(show|commit)/.test(line) && reply ? bodyOf(reply) : "");
      if (!output && prompt !== outside)
        prompt = /\n(.*\(config.*#)$/.exec(line.startsWith("show") ? "" : (reply ?? ""))?.[1] ?? prompt;
      // The recorded config has one port that the recording does not type.
      if (line === "interface Ethernet20") prompt = prompt.replace(/(-if-\w+)?\)/, "-if-Et20)");
      return `${output && `${output}\n`}${prompt}`;
    };
    const device = await startReplay({
      login: [outside.replaceAll("\n", "\r\n")],
      reply: (line) => [
        `${line === "\x04" ? "" : line}\n${answer(line.trim() || line)}`.replaceAll("\n", "\r\n"),
      ],
    });
    devices.push(device);
    return { typed: device.typed, applier: await applierFor(await bench.open(device, { platform })) };
  }

  for (const [platform, text, diff] of [
    ["eos", "interface loopback1\ndescription tacocat", "+interface Loopback1\n+   description tacocat"],
    ["iosxr", "interface loopback1\ndescription tacocat", "+interface Loopback1\n+ description tacocat"],
    [
      "junos",
      "interfaces { fxp0 { unit 0 { description RACECAR; } } }",
      "[edit interfaces fxp0 unit 0]\n+    description RACECAR;",
    ],
  ]) {
    it(`${platform}: predicts the recorded merge, and does not call it made while the config lacks it`, async () => {
      const { applier, typed } = await replay(platform, "merge_diff_abort");
      const prediction = await predictLoads(applier, [{ text, replace: false }]);
      assert.equal(prediction.diff, diff);
      assert.match(
        prediction.endState(),
        platform === "junos"
          ? /unit 0 \{\n +description RACECAR;/
          : /^interface Loopback1\n +description tacocat$/m,
      );
      assert.match(typed.at(-1), /^(abort|exit configuration-mode)$/);
      assert.ok((await applyLoads(applier, [{ text, replace: false }])).problem);
    });

    it(`${platform}: finds no change in the recorded replacement of a config by itself`, async () => {
      const { applier, typed } = await replay(platform, "replace_diff_commit");
      const outcome = await applyLoads(applier, [{ text: await applier.read("running"), replace: true }]);
      assert.deepEqual([outcome.diff, outcome.problem], ["", undefined]);
      assert.ok(typed.length > 100 && !typed.some((line) => line.startsWith("commit")));
      // The recorded prompts bear out the rules for sending ahead, so nothing is typed again.
      assert.equal(
        typed.filter((line) => /^(rollback clean-config|clear|load override terminal)$/.test(line)).length,
        1,
      );
    });

    it(`${platform}: accepts every public config, and reads and prints it without loss`, async () => {
      const { applier } = await replay(platform, "merge_diff_abort");
      const folder = join(CORPUS, "configs", platform);
      const file = `proxies/platforms/${platform}/config.yaml`;
      const { load } = parseRules(loadYaml(readFileSync(file, "utf8"), file), file);
      const names = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) =>
        each.isFile(),
      );
      assert.ok(names.length >= 5);
      const losses = [];
      for (const path of names.map((each) => join(each.parentPath, each.name))) {
        const text = readFileSync(path, "utf8");
        // With no running config to vouch for a line.
        if ("formats" in load) await predictLoads(applier, [{ text, replace: false }]);
        else
          assert.doesNotThrow(
            () => new CommandScreen(load, "end").check(planSteps(linesOf(text), load)),
            path,
          );
        if (/^(set|delete) |(remediation|rollback)\.conf/m.test(`${text}\n${path}`)) continue;
        const { syntax } = applier;
        const printed = syntax.print(syntax.parse(text));
        assert.deepEqual(diffTrees(syntax.parse(text), syntax.parse(printed)), [], path);
        const kept = new Set(printed.split("\n").map((line) => line.trim()));
        // A banner may get another delimiter and a prefix list its other form. An empty port or family says nothing.
        const lost = text
          .replace(/^(banner \w+) (\S)$([^]*?)^\2$/gm, "$3")
          .replace(/^(ip prefix-list \S+)\n((?: +(?:seq|permit|deny) .*\n)+)/gm, (_, head, entries) =>
            entries.replace(/^ +/gm, `${head} `),
          )
          .replace(/^interface Ethernet\S+\r?\n(?! )/gm, "")
          .replace(/^ +address-family \S+\n(?=!)/gm, "")
          // A set of VLANs is printed in a form of its own.
          .replace(/^.*\bvlan(-id)? (add \d+|\d+[-,]).*/gm, "")
          .split(/\r?\n/)
          .filter((line) => !/^\s*(!|end$|exit$|$)/.test(line) && !kept.has(line.trim()));
        losses.push(...lost.map((line) => `${path}: ${line}`));
      }
      assert.deepEqual(losses, []);
    });
  }

  it("iosxr: answers the recorded question of a replacement", async () => {
    let isCommitted = false;
    const { applier, typed } = await replay("iosxr", "replace_diff_commit", {
      "show configuration changes diff": (diff) => diff.replace(/^end$/m, "+  cdp\nend"),
      yes: () => ((isCommitted = true), ""),
      "do show running-config": (config) => (isCommitted ? config.replace(/^end$/m, "cdp\nend") : config),
    });
    const { diff, problem, notes } = await applyLoads(applier, [{ text: "cdp", replace: true }]);
    assert.deepEqual([diff, problem, notes, typed.includes("yes")], ["+cdp", undefined, [], true]);
  });
});
