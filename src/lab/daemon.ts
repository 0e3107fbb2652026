import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { SMALL_MALLOC } from "../base/heap.ts";
import { commandPath } from "./commands.ts";
import type { LabFolder } from "./folder.ts";

const STOP_MS = 5000;
const LAST_LINES = 10;

/** Runs a program that knows nothing of the lab until it ends, is told to, or the lab's end of its input closes. */
const STOPS_WITH_LAB = `exec 3<&0; "$@" & child=$!; trap 'kill $child' TERM; { read _ <&3; kill $child; } 2>&- & wait $child; wait $child`;

/** One of Brine's commands with its config folder, or another program, and its arguments. */
export type DaemonCommand =
  { command: string; configDir: string; args?: string[] } | { program: string; args: string[] };

/** A master, a proxy or a NATS server that a lab has started. It logs to log/NAME.log. */
export class Daemon {
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly logFile: string;

  constructor(
    readonly name: string,
    launch: DaemonCommand,
    folder: LabFolder,
  ) {
    mkdirSync(folder.path("log"), { recursive: true });
    this.logFile = folder.path("log", `${name}.log`);
    const log = openSync(this.logFile, "a");
    // A daemon stops when its IPC channel closes, so none outlives a lab that is killed.
    // Detached, it is spared the terminal's Ctrl-C, and the lab can stop them in order.
    this.child =
      "program" in launch
        ? spawn("/bin/sh", ["-c", STOPS_WITH_LAB, "sh", launch.program, ...launch.args], {
            stdio: ["pipe", log, log],
            detached: true,
          })
        : spawn(
            process.execPath,
            [commandPath(launch.command), "-c", launch.configDir, ...(launch.args ?? [])],
            {
              env: { ...(launch.command === "brine-proxy" && SMALL_MALLOC), ...process.env },
              stdio: ["ignore", log, log, "ipc"],
              detached: true,
            },
          );
    closeSync(log);
    this.ended = new Promise((resolve) =>
      this.child.on("exit", () => resolve()).on("error", () => resolve()),
    );
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  log(): string {
    return readFileSync(this.logFile, "utf8");
  }

  logTail(): string {
    return this.log().trimEnd().split("\n").slice(-LAST_LINES).join("\n");
  }

  async stop(): Promise<void> {
    this.child.kill("SIGTERM");
    const timer = setTimeout(() => this.child.kill("SIGKILL"), STOP_MS);
    await this.ended;
    clearTimeout(timer);
  }
}
