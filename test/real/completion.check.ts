// Presses Tab in real shells, on a terminal.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DIST, PLAIN_NODE, sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const COMMANDS = [
  "brine",
  "brine-call",
  "brine-key",
  "brine-lab",
  "brine-master",
  "brine-proxy",
  "brine-run",
];
const SHELLS = { bash: "bash --norc --noprofile -i", zsh: "zsh -f -i" };

/** What is typed, and the line that it must become. */
const CASES = {
  "brine --spr\t": "brine --spread-by",
  "brine --out=gro\t": "brine --out=grouped",
  "brine --out gro\t": "brine --out grouped",
  "brine ed\t": "brine edge:lon1",
  "brine edge:l\t": "brine edge:lon1",
  "brine -L r1,ed\t": "brine -L r1,edge:lon1",
  "brine -b 10% 'r*' saltutil.refresh_p\t": "brine -b 10% r* saltutil.refresh_pillar",
  "brine -G 'id:r1' acme.reb\t": "brine -G id:r1 acme.reboot",
  "brine r1 acme.odd\t": "brine r1 acme.odd",
  "brine-run manage.dev\t": "brine-run manage.devices",
  "brine-run pillar.diff ed\t": "brine-run pillar.diff edge:lon1",
  "brine-key -d ed\t": "brine-key -d edge:lon1",
  "brine-call --proxyid r1 test.pi\t": "brine-call --proxyid r1 test.ping",
  "brine-lab to\t": "brine-lab tour",
  "brine -c pil\tx": "brine -c pillar/x",
  "brine -c stopped ed\t": "brine -c stopped ed",
};

describe("on a terminal", () => {
  const site = sharedSite({
    ids: ["r1", "edge:lon1"],
    files: {
      "stopped/master": "root_dir: var",
      "salt/_modules/acme.js": 'export function reboot() {}\nexport { reboot as "odd$(id)" };',
    },
  });
  before(function () {
    if (spawnSync("script", ["--version"]).status !== 0) this.skip();
    mkdirSync(site.path("bin"));
    for (const name of COMMANDS) symlinkSync(join(DIST, `${name}.js`), site.path("bin", name));
  });

  function terminal(command) {
    const env = {
      ...process.env,
      ...PLAIN_NODE,
      TERM: "xterm",
      HOME: site.dir,
      INPUTRC: "/dev/null",
      PATH: `${site.path("bin")}:${process.env.PATH}`,
      BRINE_CONFIG_DIR: site.path("etc"),
    };
    const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: site.dir, env });
    const session = { child, screen: "", done: once(child, "close") };
    child.stdout.setEncoding("utf8").on("data", (text) => (session.screen += text));
    return session;
  }

  for (const [shell, command] of Object.entries(SHELLS)) {
    it(`${shell} completes flags, ids, functions and runners`, async function () {
      if (spawnSync(shell, ["--version"]).status !== 0) this.skip();
      const file = site.path(`${shell}.lines`);
      const lines = () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);
      const session = terminal(command);
      // Keys that come before the prompt would be read without the line editor.
      try {
        const setUp = `${shell === "zsh" ? "bindkey -e; " : ""}eval "$(brine --completion ${shell})"; n=0`;
        session.child.stdin.write(
          `${setUp}; note() { echo "$*" >> ${file}; PS1="rea""dy$((++n))>"; }; PS1="rea""dy0>"\n`,
        );
        for (const [at, typed] of Object.keys(CASES).entries()) {
          await until("a prompt", () => session.screen.includes(`ready${at}>`));
          // Ctrl-A goes back to the start, so that the line is noted and not run.
          session.child.stdin.write(`${typed}\x01note \n`);
        }
        await until("the last line", () => lines().length === Object.keys(CASES).length);
        assert.deepEqual(lines(), Object.values(CASES));
      } finally {
        session.child.kill();
        await session.done;
      }
    });
  }

  it("progress goes to stderr, and is erased", async () => {
    const session = terminal("brine r1 test.sleep 2 -b 1 --out=json > out.json");
    await session.done;
    assert.match(session.screen, /\] 0 of 1 done, 0 failed; running: r1/);
    assert.ok(session.screen.endsWith("\r\x1b[K"));
    assert.deepEqual(JSON.parse(readFileSync(site.path("out.json"), "utf8")), { r1: true });
  });

  it("a runner and a local call show progress too, and a stream of events shows none", async () => {
    const [runner, call, events] = [
      "brine-run salt.execute r1 test.sleep arg=[2] > /dev/null",
      "brine-call --proxyid r1 test.sleep 2 > /dev/null",
      "timeout --foreground 2 brine-run state.event nothing",
    ].map(terminal);
    await Promise.all([runner.done, call.done, events.done]);
    assert.match(runner.screen, /\] test.sleep: 0 of 1 done.*\r.\[K$/s);
    assert.match(call.screen, /\] running test.sleep.*\r.\[K$/s);
    assert.equal(events.screen, "");
  });

  it("progress is never mixed into what a pipe's reader prints", async () => {
    const slowReader = 'while read line; do sleep 0.5; echo "<$line>"; done';
    const session = terminal(`brine '*' test.sleep 1.5 -b 1 --out=txt | ${slowReader}`);
    await session.done;
    assert.match(session.screen, /\] 0 of 2 done.*\r.\[K(<\S+ True>\r\n){2}$/s);
  });

  it("every command's help ends with examples of it", async () => {
    for (const name of COMMANDS)
      assert.match((await site.run(name, "--help")).stdout, new RegExp(`\nExamples:\n(  .*${name} .*\n)+$`));
  });
});
