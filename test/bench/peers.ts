// Each peer is a script in peers/, which reads a line of JSON and answers with one.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PLAIN_NODE } from "../support/site.ts";
import type { Figure } from "./support.ts";

/** Debian's, which sees Debian's packages. */
const SYSTEM_PYTHON = "/usr/bin/python3";

export class Peer {
  /**
   * Gives undefined, and says so, if the peer is not there. `modules` are what it imports. `checkout` is the variable
   * that names its source, if it does not come from Debian. PYTHON is tried where Debian's Python lacks a module.
   */
  static find(script: string, modules: string[], checkout?: string): (() => Peer) | undefined {
    const env = { ...process.env, PYTHONPATH: checkout && process.env[checkout] };
    const python = [SYSTEM_PYTHON, process.env.PYTHON].find(
      (each) => each && spawnSync(each, ["-c", `import ${modules.join(", ")}`], { env }).status === 0,
    );
    if (python) return () => new Peer([python, "-W", "ignore"], `${script}.py`, env);
    const where = checkout
      ? `set ${checkout} to its checkout, and PYTHON`
      : "install Debian's package, or set PYTHON";
    console.log(`${script}: skipped, since Python cannot import ${modules.join(", ")}; ${where}`);
    return undefined;
  }

  /** Not a peer but a floor: the least that Node and ssh2 can do for scrapli's requests. */
  static bareSsh2(): Peer {
    return new Peer([process.execPath], "ssh2.js", { ...process.env, ...PLAIN_NODE });
  }

  constructor([program, ...words], script, env) {
    const file = join(import.meta.dirname, "peers", `drive_${script}`);
    this.child = spawn(program, [...words, file], { env, stdio: ["pipe", "pipe", "inherit"] });
    this.lines = createInterface(this.child.stdout)[Symbol.asyncIterator]();
    this.closed = once(this.child, "close");
  }

  async ask(request) {
    this.child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await this.lines.next();
    if (done) throw new Error("the peer has ended");
    return JSON.parse(value);
  }

  async stop() {
    this.child.kill("SIGKILL");
    await this.closed;
  }
}

/** Both times are in milliseconds. */
export function asFast(what: string, target: number, ours: number, theirs: number, more = ""): Figure {
  const shown = (ms) => (ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toFixed(2)} s`);
  const detail = `${shown(ours)} against ${shown(theirs)}${more && `; ${more}`}`;
  return { what, value: theirs / ours, unit: "times as fast", target, atLeast: true, detail };
}
