import { execFileSync, spawn } from "node:child_process";
import type { ChildProcess, StdioOptions } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const NAMESPACES = ["--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"];
const ACCOUNT_FILES = ["passwd", "shadow", "group"];

/** Why real servers cannot run here, if they cannot. */
export function whyUnavailable(programs: string[]): string | undefined {
  if (process.getuid?.() !== 0) return "it needs root, to make namespaces";
  const missing = programs.filter((program) => !existsSync(program));
  if (missing.length > 0) return `not installed: ${missing.join(", ")}`;
  try {
    execFileSync("unshare", [...NAMESPACES, "true"], { stdio: "ignore" });
    return undefined;
  } catch {
    return "namespaces cannot be made here";
  }
}

/**
 * A small machine of its own: network, mounts, host name, processes and accounts. Everything in it ends
 * when it is closed, or when this process does.
 */
export class Sandbox {
  #nextUid = 61000;
  #isBooted = false;

  private constructor(
    /** A scratch folder, at the same path inside and outside. */
    readonly folder: string,
    private readonly holder: ChildProcess,
  ) {}

  static async start(hostname: string): Promise<Sandbox> {
    const folder = mkdtempSync(join(tmpdir(), "brine-real-"));
    chmodSync(folder, 0o755);
    // The first process waits on our pipe, and the kernel ends the others with it.
    const first = ["sh", "-c", 'echo ready; read -r init && exec sh "$init"'];
    const holder = spawn("setpriv", ["--pdeathsig", "KILL", "unshare", ...NAMESPACES, ...first], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    await once(holder.stdout, "data");
    const sandbox = new Sandbox(folder, holder);
    try {
      sandbox.#furnish(hostname);
    } catch (error) {
      await sandbox.close();
      throw error;
    }
    return sandbox;
  }

  #furnish(hostname: string): void {
    this.run("mount", "-t", "tmpfs", "tmpfs", "/run");
    this.run("ip", "link", "set", "lo", "up");
    this.run("hostname", hostname);
    for (const name of ACCOUNT_FILES) {
      const copy = this.write(name, name === "shadow" ? "" : readFileSync(`/etc/${name}`, "utf8"));
      this.run("mount", "--bind", copy, `/etc/${name}`);
    }
  }

  /** Names its network, as in `ip link set NAME netns PID`. */
  get pid(): number {
    return this.holder.pid!;
  }

  write(name: string, text: string, mode = 0o644): string {
    const path = join(this.folder, name);
    writeFileSync(path, text, { mode });
    return path;
  }

  run(...command: string[]): string {
    return execFileSync("nsenter", this.#enter(command), { encoding: "utf8", stdio: "pipe" });
  }

  spawn(command: string[], stdio: StdioOptions = "ignore"): ChildProcess {
    return spawn("nsenter", this.#enter(command), { stdio });
  }

  /** Has the first process run a script, which may become an init system. */
  boot(script: string): void {
    this.#isBooted = true;
    this.holder.stdin!.write(`${this.write("init", script)}\n`);
  }

  addUser(name: string, password: string, groups: string[] = []): void {
    const uid = this.#nextUid++;
    const home = join(this.folder, `home-${name}`);
    this.run("install", "-d", "-o", String(uid), home);
    const enrol = (line: string): string =>
      groups.includes(line.split(":")[0]!) ? `${line}${line.endsWith(":") ? "" : ","}${name}` : line;
    this.#edit("passwd", (lines) => [...lines, `${name}:x:${uid}:${uid}::${home}:/bin/sh`]);
    this.#edit("group", (lines) => [...lines.map(enrol), `${name}:x:${uid}:`]);
    this.setPassword(name, password);
  }

  setPassword(name: string, password: string): void {
    const hash = execFileSync("openssl", ["passwd", "-6", "-stdin"], {
      input: password,
      encoding: "utf8",
    }).trim();
    this.#edit("shadow", (lines) => [
      ...lines.filter((line) => !line.startsWith(`${name}:`)),
      `${name}:${hash}:19000:0:99999:7:::`,
    ]);
  }

  async close(): Promise<void> {
    const ended = once(this.holder, "exit");
    this.holder.stdin!.end();
    if (this.#isBooted) this.holder.kill("SIGKILL");
    await ended;
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Rewrites in place, since a bind mount follows the file and not its name. */
  #edit(name: string, change: (lines: string[]) => string[]): void {
    const lines = readFileSync(join(this.folder, name), "utf8").split("\n").filter(Boolean);
    this.write(name, `${change(lines).join("\n")}\n`);
  }

  #enter(command: string[]): string[] {
    const processes = `--pid=/proc/${this.pid}/ns/pid_for_children`;
    return ["--target", String(this.pid), "--net", "--mount", "--uts", processes, "--", ...command];
  }
}
