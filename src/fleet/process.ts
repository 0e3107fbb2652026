// One run of one of a fleet's processes.
import { spawn, spawnSync } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { messageOf } from "../base/errors.ts";
import { SMALL_MALLOC } from "../base/heap.ts";
import type { Mapping } from "../base/values/value.ts";
import type { Handler, Peer } from "../protocol/rpc/peer.ts";
import { peerOnSocket } from "../protocol/rpc/socket.ts";
import { relayLine } from "../base/log.ts";
import { after } from "../base/time.ts";
import { PIPE_FD } from "./protocol.ts";

export interface ChildSettings {
  /** For `brine-proxy`. */
  args: string[];
  stuckSeconds(): number;
  answer: Handler;
}

/** Silence is counted in checks and not by the clock, so a pause of the supervisor's own counts against no process. */
const CHECKS = 4;
/** To load its code on a busy machine. */
const START_SECONDS = 120;
/** Its jobs get 5 s, and its sessions as long again to close. */
const STOP_SECONDS = 35;
const TRACE_SECONDS = 2;
const USERS_FRAME = /^\s+at .*?(salt:\/\/[^\n?]+)\?/;

let setpriv: string[] | undefined;

/** A process that is stuck cannot notice its supervisor's death. Where util-linux is installed, the kernel does. */
function withDeathSignal(command: string[]): string[] {
  const prefix = ["--pdeathsig", "KILL", "--"];
  setpriv ??= spawnSync("setpriv", [...prefix, "true"]).status === 0 ? ["setpriv", ...prefix] : [];
  return [...setpriv, ...command];
}

export class FleetProcess {
  /** Resolves, with how it ended, once the process is gone. */
  readonly ended: Promise<string>;
  /** Resolves when the process serves its socket, or is gone. */
  readonly started: Promise<unknown>;
  isReady = false;
  isStopping = false;
  private readonly process: ChildProcess;
  private readonly peer?: Peer;
  private timer?: NodeJS.Timeout;
  private isOver = false;

  private missed = 0;
  private stuck?: { seconds: number; file?: string };
  private lastBegun?: { id: string; fun: string };
  private onReady = (): void => {};

  constructor(private readonly settings: ChildSettings) {
    // With --trace-sigint, SIGINT makes Node print where its JavaScript is, however busy that is.
    const node = [process.execPath, ...process.execArgv, "--trace-sigint", process.argv[1] as string];
    const [program = "", ...args] = withDeathSignal([...node, ...settings.args]);
    // Detached, so that Ctrl-C reaches only the supervisor, which stops the rest in good order.
    this.process = spawn(program, args, {
      env: { ...SMALL_MALLOC, ...process.env },
      detached: true,
      stdio: ["ignore", "inherit", "pipe", "pipe"],
    });
    this.ended = new Promise<string>((resolve) => {
      this.process.on("error", (error) => resolve(`could not be started (${messageOf(error)})`));
      this.process.on("exit", (code, signal) => {
        const end = (): void => resolve(this.describeEnd(code, signal));
        // Its last output may be unread. A program that it started may keep the pipe open, though.
        const timer = after(TRACE_SECONDS, end);
        this.process.on("close", () => (clearTimeout(timer), end()));
      });
    }).finally(() => {
      this.isOver = true;
      clearTimeout(this.timer);
      this.peer?.close("the process ended");
    });
    this.started = Promise.race([this.ended, new Promise<void>((resolve) => (this.onReady = resolve))]);
    // Out of file descriptors, there are no pipes.
    if (this.pid === undefined || !this.process.stderr) return;
    createInterface({ input: this.process.stderr }).on("line", (line) => this.passOn(line));
    this.peer = peerOnSocket(this.process.stdio[PIPE_FD] as Socket, this.answer, "the process ended");
    this.timer = after(START_SECONDS, () => this.replace(START_SECONDS));
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get isListening(): boolean {
    return this.isReady && !this.isOver;
  }

  /** Has the control minion send an event about a process that was lost. */
  announce(report: Mapping): void {
    this.peer?.notify("lost", report);
  }

  /** Resolves when it serves those minions, or is gone. */
  async keep(ids: string[]): Promise<void> {
    await this.peer?.call("keep", ids).catch(() => {});
  }

  async stop(): Promise<void> {
    if (!this.isOver && !this.isStopping && !this.stuck) {
      this.isStopping = true;
      this.signal("SIGTERM", STOP_SECONDS);
    }
    await this.ended;
  }

  private readonly answer: Handler = (name, body, caller) => {
    if (name === "began") return void (this.lastBegun = body as { id: string; fun: string });
    if (name === "ping") return null;
    if (name !== "ready") return this.settings.answer(name, body, caller);
    this.isReady = true;
    this.onReady();
    return this.check();
  };

  /** Counts its silence from now, by the setting as it now stands. */
  restartWatch(): void {
    this.missed = 0;
    if (this.isReady) this.check();
  }

  private check(): void {
    if (this.isOver || this.isStopping || this.stuck) return;
    const seconds = this.settings.stuckSeconds();
    if (this.missed++ >= CHECKS) return this.replace(seconds);
    const begun = this.lastBegun;
    this.peer?.call("ping", null).then(
      () => {
        this.missed = 0;
        if (this.lastBegun === begun) this.lastBegun = undefined;
      },
      () => {},
    );
    clearTimeout(this.timer);
    this.timer = after(seconds / CHECKS, () => this.check());
  }

  private replace(seconds: number): void {
    this.stuck = { seconds };
    this.signal("SIGINT", TRACE_SECONDS);
  }

  private signal(signal: NodeJS.Signals, graceSeconds: number): void {
    clearTimeout(this.timer);
    this.process.kill(signal);
    this.timer = after(graceSeconds, () => this.process.kill("SIGKILL"));
  }

  private passOn(line: string): void {
    if (this.stuck) this.stuck.file ??= USERS_FRAME.exec(line)?.[1];
    relayLine(line);
  }

  private describeEnd(code: number | null, signal: string | null): string {
    const { stuck, lastBegun } = this;
    if (!stuck) return signal ? `was ended by ${signal}` : `exited with code ${code}`;
    const place = stuck.file ? ` in ${stuck.file}` : "";
    const suspect = lastBegun ? `, after ${lastBegun.id} began ${lastBegun.fun}` : "";
    return `was stuck for ${stuck.seconds} s${place}${suspect}`;
  }
}
