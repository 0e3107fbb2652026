import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { commandPath } from "./commands.ts";
import type { LabFolder } from "./folder.ts";

const STOP_MS = 5000;
const LAST_LINES = 10;

/** A master or a proxy that a lab has started. It logs to log/NAME.log. */
export class Daemon {
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly logFile: string;

  constructor(
    readonly name: string,
    [command, ...args]: [string, ...string[]],
    folder: LabFolder,
  ) {
    mkdirSync(folder.path("log"), { recursive: true });
    this.logFile = folder.path("log", `${name}.log`);
    const log = openSync(this.logFile, "a");
    // A daemon stops when its IPC channel closes, so none outlives a lab that is killed.
    // Detached, it is spared the terminal's Ctrl-C, and the lab can stop them in order.
    this.child = spawn(process.execPath, [commandPath(command), "-c", folder.root, ...args], {
      stdio: ["ignore", log, log, "ipc"],
      detached: true,
    });
    closeSync(log);
    this.ended = new Promise((resolve) =>
      this.child.on("exit", () => resolve()).on("error", () => resolve()),
    );
  }

  log(): string {
    return readFileSync(this.logFile, "utf8");
  }

  lastWords(): string {
    return this.log().trimEnd().split("\n").slice(-LAST_LINES).join("\n");
  }

  async stop(): Promise<void> {
    this.child.kill("SIGTERM");
    const timer = setTimeout(() => this.child.kill("SIGKILL"), STOP_MS);
    await this.ended;
    clearTimeout(timer);
  }
}
