// Reads a guide's `console` blocks, and types them into one shell as its reader would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { DIST, PLAIN_NODE } from "../../support/site.ts";

/** Each `$ ` line with the lines under it. Its comment may say `exits N`, or `after a moment`. */
export function stepsOf(markdown) {
  return [...markdown.matchAll(/```console\n([^]*?)```/g)]
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((text) => {
      const [command, ...shown] = text.trimEnd().split("\n");
      const code = Number(/#.*exits (\d+)/.exec(command)?.[1] ?? 0);
      return { command, shown, code, waits: /#.*after a moment/.test(command) };
    });
}

/** The first of the lines shown that was not printed in its turn. `...` stands for any text. */
export function firstMissing(shown, printed) {
  const lines = printed.split("\n").map((line) => line.trim());
  let next = 0;
  return shown.find((line) => {
    if (/^\s*(\.\.\.)?$/.test(line)) return false;
    const parts = line.trim().split("...");
    const literal = (part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/ +/g, " +");
    const pattern = new RegExp(`^${parts.map(literal).join(".*")}$`);
    next = lines.findIndex((each, at) => at >= next && pattern.test(each)) + 1;
    return next === 0;
  });
}

export class ReadersShell {
  #printed = "";

  /** `folder` is a running lab's. */
  constructor(folder) {
    const bin = join(folder, "bin");
    mkdirSync(bin);
    for (const name of Object.keys(manifest.bin)) symlinkSync(join(DIST, `${name}.js`), join(bin, name));
    const env = {
      ...process.env,
      ...PLAIN_NODE,
      BRINE_CONFIG_DIR: folder,
      PATH: `${bin}:${process.env.PATH}`,
    };
    this.child = spawn("bash", [], { cwd: folder, env, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.#printed += text));
  }

  async type(command) {
    this.#printed = "";
    this.child.stdin.write(`{ ${command}\n} </dev/null 2>&1; printf '\\1%d\\1' $?\n`);
    for (;;) {
      const [, printed, code] = /^([^]*)\x01(\d+)\x01/.exec(this.#printed) ?? [];
      if (code) return { printed, code: Number(code) };
      await once(this.child.stdout, "data");
    }
  }

  /** Ends the shell, and whatever the guide left in its background. */
  close() {
    process.kill(-this.child.pid, "SIGKILL");
  }
}
