// Every command that the manual shows, as far as it can go with no device: its flags, its function and its arguments.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { CommandError } from "../../src/base/errors.ts";
import { serveLocally } from "../../src/protocol/rpc/socket.ts";
import { bind } from "../../src/runtime/fn.ts";
import { argumentList } from "../../src/runtime/outcome.ts";
import { masterSocket } from "../../src/settings/master.ts";
import { blocksOf, commandsIn, PAGES } from "../docs/pages.ts";
import { builtInSignatures } from "../docs/signatures.ts";
import { sharedSite, Site } from "../support/site.ts";

const BLOCKS = PAGES.flatMap(blocksOf);
const SHELL = BLOCKS.filter(({ language }) => language === "sh" || language === "console");
const COMMANDS = SHELL.flatMap((block) => commandsIn(block).map((words) => ({ words, where: block.where })));
const USAGE_EXIT = 64;

/** The manual also calls the modules that it has the reader write. */
const isReadersOwn = (fun) => {
  const [module, name] = fun.split(".");
  const files = new RegExp(`^salt/_(modules|runners)/${module}\\.[jt]s$`);
  return BLOCKS.some(({ file, code }) => files.test(file) && new RegExp(`export .*\\b${name}\\b`).test(code));
};

async function faultsOf(programs, check) {
  const chosen = COMMANDS.filter(({ words, where }) => programs.includes(words[0]) && !isRunWhole(where));
  assert.ok(chosen.length > 0);
  const faults = [];
  for (const { words, where } of chosen) {
    const fault = await check(words[0], words.slice(1));
    if (fault) faults.push(`${where}: ${words.join(" ")}: ${fault}`);
  }
  return faults;
}

/** test/real/examples.check.ts types these into a lab. */
const isRunWhole = (where) => where.startsWith("examples/");

describe("the manual's commands", function () {
  this.timeout(300_000);
  const live = sharedSite({ ids: [] });
  const signatures = new Map(builtInSignatures("modules").map(({ name, signature }) => [name, signature]));
  let idle, recorder;
  const calls = [];

  before(async () => {
    idle = await Site.create();
    // In a master's place, so that the command itself says which words are flags and which are the call.
    recorder = await serveLocally(masterSocket({ root_dir: idle.root }), (operation, body) => {
      if (operation === "unknown-fields") return [];
      calls.push(...(body.calls ?? []));
      throw new CommandError("nothing is run");
    });
  });

  after(async () => {
    await recorder?.close();
    await idle?.close();
  });

  async function callFault(call) {
    const signature = signatures.get(call.fun);
    if (!signature) return isReadersOwn(call.fun) ? undefined : "there is no such function";
    return (async () => bind(signature, argumentList(call)))().then(() => {}, String);
  }

  it("are valid shell", () => {
    for (const { code, where } of SHELL.filter(({ language }) => language === "sh")) {
      const { status, stderr } = spawnSync("bash", ["-n"], { input: code, encoding: "utf8" });
      assert.equal(status, 0, `${where}: ${stderr}`);
    }
  });

  it("call functions that exist, with arguments that they take", async () => {
    const faults = await faultsOf(["brine"], async (program, args) => {
      calls.length = 0;
      const { code, stderr } = await idle.spawn(program, [...args, "-c", idle.path("etc")], { cwd: idle.dir })
        .done;
      if (code === USAGE_EXIT) return stderr;
      if (code !== 0 && calls.length === 0 && !args.includes("--preview-target")) return stderr;
      return (await Promise.all(calls.map(callFault))).find(Boolean);
    });
    assert.deepEqual(faults, []);
  });

  it("call runners that exist, with arguments that they take", async () => {
    const faults = await faultsOf(["brine-run"], async (program, args) => {
      const inSite = args.map((word) => word.replace(/(?<=^|=)\//, `${live.dir}/`));
      // It would wait for events.
      if (args.includes("state.event")) inSite.push("count=0");
      const { code, stderr } = await live.spawn(program, [...inSite, "-c", live.path("etc")], {
        cwd: live.dir,
      }).done;
      if (/is not available/.test(stderr) && args.some(isReadersOwn)) return;
      if (code === USAGE_EXIT || /is not available|invalid arguments|ERROR executing/.test(stderr))
        return stderr;
    });
    assert.deepEqual(faults, []);
  });

  it("give the other programs only flags that they have", async () => {
    const programs = ["brine-call", "brine-key", "brine-lab", "brine-master", "brine-proxy"];
    const faults = await faultsOf(programs, async (program, args) => {
      // The flags are parsed, and then the report takes the place of the work.
      const { code, stderr } = await idle.run(program, ...args, "--versions-report");
      if (code !== 0) return stderr;
      const at = args.findIndex((word) => /^[a-z_]+\.[a-z_]+$/.test(word));
      if (program === "brine-call" && at >= 0)
        return callFault({
          fun: args[at],
          typed: args.slice(at + 1).filter((word) => !word.startsWith("--")),
        });
    });
    assert.deepEqual(faults, []);
  });
});
