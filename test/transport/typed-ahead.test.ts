import assert from "node:assert/strict";
import { Duplex, PassThrough } from "node:stream";
import fc from "fast-check";
import { codecOf } from "../../src/base/text.ts";
import { findPlatform } from "../../src/network/platform/index.ts";
import { CliChannel } from "../../src/transport/cli/channel.ts";
import { sendLine } from "../../src/transport/cli/send.ts";
import { hasPlainEcho } from "../../src/transport/cli/typed-ahead.ts";
import { randomPackets } from "../support/replay.ts";

const PROMPT = "r1(config-s-brine)#";
const LOG = "Jan  1 10:00:00 r1 Ebra: %LINEPROTO-5-UPDOWN: Line protocol is down\n";
const REFUSAL = "% Invalid input";
const SAID = ["", `${REFUSAL}\n`, "! Access VLAN does not exist\n"];

/** Types `lines` at a device that then shows `screen`, and gives each reply's lines and refusal. */
async function repliesTo(lines: string[], screen: string, seed = 1) {
  const [keys, output] = [new PassThrough(), new PassThrough()];
  const channel = new CliChannel(Duplex.from({ readable: output, writable: keys }), {
    dialect: findPlatform("eos"),
    encoding: codecOf(),
    maxOutput: 1e6,
    secrets: [],
    quietMs: 4,
    onEnd() {},
  });
  let shown = Promise.resolve();
  const show = (text: string): unknown =>
    (shown = shown.then(async () => {
      for (const packet of randomPackets(seed, 30)(Buffer.from(text.replaceAll("\n", "\r\n")))) {
        output.write(packet);
        await new Promise(setImmediate);
      }
    }));
  keys.on("data", (bytes) => show(bytes.length <= 2 ? `${bytes}${PROMPT}` : screen));
  output.write(PROMPT);
  await channel.exchange({ timeout: 5 });
  const { replies } = await sendLine(channel, lines[0], {
    timeout: 5,
    isConfig: true,
    ahead: lines.slice(1),
  });
  return replies.map(({ lines: said, refusal }) => [said.filter(Boolean).join("\n"), refusal]);
}

const expected = (said: string[]) =>
  said.map((text) => [text.trim(), text === SAID[1] ? REFUSAL : undefined]);
const linesFor = (said: string[]): string[] => said.map((_, at) => `description ${"1".repeat(1 + (at % 2))}`);
const windows = fc.array(fc.constantFrom(...SAID), { minLength: 2, maxLength: 6 });

describe("replies to lines that were typed ahead", () => {
  it("are matched to their lines through log lines, redrawing and any split", async () => {
    const noises = [
      (line, said) => `${line}\n${said}`,
      (line, said) => `\n${LOG}${line}\n${said}`,
      (line, said) => `${line}\n${LOG}${said}${LOG}`,
      (line, said) => `${line.slice(0, 5)}${LOG}${line.slice(5)}\n${said}`,
      (line, said) => `${line.slice(0, 5)}\n${LOG}${PROMPT}${line}\n${said}`,
      (line, said) => `${line}${LOG}${PROMPT}${line}\n${said}`,
    ];
    const chosen = fc.array(fc.constantFrom(...noises), { minLength: 6, maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(windows, chosen, fc.nat(), async (said, noise, seed) => {
        const lines = linesFor(said);
        const screen = lines.map((line, at) => noise[at](line, said[at]) + PROMPT).join("");
        assert.deepEqual(await repliesTo(lines, screen, seed), expected(said));
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it("never make silence or a notice of a refusal, wherever an early echo falls", async () => {
    await fc.assert(
      fc.asyncProperty(windows, fc.nat(), fc.nat(), fc.nat(), async (said, from, length, place) => {
        const lines = linesFor(said);
        const waiting = `${lines.slice(1).join("\n")}\n`;
        const early = waiting.slice(from % waiting.length).slice(0, 1 + (length % 40));
        const at = place % (said[0].length + 1);
        const mixed = [said[0].slice(0, at) + early + said[0].slice(at), ...said.slice(1)];
        const replies = await repliesTo(
          lines,
          lines.map((line, n) => `${line}\n${mixed[n]}${PROMPT}`).join(""),
        );
        if (said[0] === "") assert.deepEqual(replies, expected(said));
        if (replies.length === 0) return;
        assert.deepEqual(replies.slice(1), expected(said).slice(1));
        // The sender takes only silence or a known notice for consent.
        if (said[0] === SAID[1]) assert.match(replies[0][0], /^[^!]/);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it("are all withheld if a line is lost or cut, or is taken for an answer", async () => {
    const harms = [
      () => "",
      (line) => `${line.slice(1)}\n${PROMPT}`,
      (line) => `${line.slice(0, -1)}\n${PROMPT}`,
    ];
    await fc.assert(
      fc.asyncProperty(windows, fc.nat(), fc.nat(3), async (said, place, harm) => {
        const lines = linesFor(said);
        const parts = lines.map((line, at) => `${line}\n${said[at]}${PROMPT}`);
        const at = 1 + (place % (lines.length - 1));
        if (harm < 3) parts[at] = harms[harm](lines[at]);
        else parts[at - 1] = `${lines[at - 1]}\nProceed? [y/N]`;
        assert.deepEqual(await repliesTo(lines, parts.join("")), []);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it("are withheld if only the terminal driver echoes", async () => {
    assert.deepEqual(await repliesTo(["mtu 1", "mtu 2"], `mtu 1\nmtu 2\n${PROMPT}${PROMPT}`), []);
  });

  it("end the session at a question, with no key pressed", async () => {
    const screen = `mtu 1\n${PROMPT}mtu 2\nProceed? [y/N]`;
    await assert.rejects(
      repliesTo(["mtu 1", "mtu 2"], screen),
      /asked "Proceed.* after the 2 lines from "mtu 1"/,
    );
  });

  it("are not sought for a line whose echo could mislead", () => {
    const lines = [
      "description why?",
      "description % Invalid",
      "description %A-1-B: x",
      "name é",
      "x".repeat(201),
    ];
    assert.deepEqual(
      [...lines, "description 50%"].filter((line) => hasPlainEcho(line, findPlatform("eos"))),
      ["description 50%"],
    );
  });
});
