import type { Algorithms } from "ssh2";

/** The ways real devices differ and misbehave. All are off by default. */
export interface RouterFaults {
  /** Accept TCP and then say nothing, or reset the connection during the handshake. */
  handshake?: "silent" | "reset";
  /** The login methods offered. Default: all three. */
  methods?: ("password" | "keyboard-interactive" | "publickey")[];
  /** What keyboard-interactive asks, one question a round. The first answer is taken as the password. */
  questions?: string[];
  /** Printed before the first prompt. */
  banner?: string;
  /** After the banner, wait for a key. */
  pressAnyKey?: boolean;
  /** Stands between the name and the `#`, such as `(maint-mode)`. */
  promptDecoration?: string;
  /** `terminal length 0` has no effect, and the pager draws with ANSI codes and a bell. */
  stuckPager?: boolean;
  /** How the echo of a command that passes column 80 is drawn. */
  longEcho?: "scroll" | "wrap";
  /** The terminal driver echoes waiting input while a line runs, and the line editor echoes it again. */
  earlyEcho?: boolean;
  /** An error drops the input that is waiting. */
  flushOnError?: boolean;
  /** Print a log line in the middle of every output, and another after every prompt. */
  logNoise?: boolean;
  /** Send at most this many bytes a packet. */
  packetSize?: number;
  /** Output by exact command, in place of the router's own. A promise holds the prompt back until it settles. */
  replies?: Record<string, ScriptedReply | (() => ScriptedReply | Promise<ScriptedReply>)>;
  /** Cut the connection on receiving this command. */
  dropOn?: string;
  /** Lines of config to refuse as invalid. */
  refuse?: RegExp;
  /** Commands that the account is not authorised to run, in any mode. */
  deny?: RegExp;
  /** Lines of config that are taken without a word, and have no effect. */
  ignore?: RegExp;
  /** Lines of config that ask "Are you sure?" first. */
  askOn?: RegExp;
  /** The user who holds the configuration lock. */
  lockedBy?: string;
  /** `write memory` fails. */
  fullNvram?: boolean;
  /** How long a minute of the revert timer lasts, in milliseconds. */
  minuteMs?: number;
  /** The next save asks before it overwrites what another release wrote. */
  upgraded?: boolean;
  /** There is no `tclsh`. */
  noTcl?: boolean;
  /** There is no flash, or it has no room. */
  flash?: "missing" | "full";
  /** How long a restart takes, in milliseconds. Default: 2000. Its BGP sessions take half as long again. */
  restartMs?: number;
  /** What a reload that was confirmed does instead: nothing, or cut the sessions and no more. */
  reload?: "ignore" | "hang up";
  /** Gives what is stored of a file that came by SCP. */
  onUpload?: (content: Buffer) => Buffer;
  /** How long each line of config takes, in milliseconds. */
  lineDelayMs?: number;
  /** Called before each command is run, in any mode. A promise holds the command back until it settles. */
  onCommand?: (command: string) => unknown;
  /** The same, for lines of config only. `count` is `counts.configLines`, this line included. */
  onConfigLine?: (line: string, count: number) => unknown;
}

export type ScriptedReply = string | Uint8Array;

/** What an IOS router is built as. */
export interface IosModel {
  /** Makes it a switch, with this many ports from GigabitEthernet1/0/1 on. */
  switchPorts?: number;
  /** Access lists are printed without sequence numbers, and numbered ones as `access-list` lines. */
  classicAcls?: boolean;
}

export interface RouterOptions extends RouterFaults, IosModel {
  hostname: string;
  username: string;
  password: string;
  /** With one, a login starts in user mode. Without, it starts privileged. */
  enablePassword?: string;
  /** Default: any free port. */
  port?: number;
  /** A private key, as from `generateKey()`. Default: one that the process's routers share. */
  hostKey?: string;
  /** A public key that may log in, in OpenSSH's format. */
  authorizedKey?: string;
  /** The only SSH algorithms offered. */
  algorithms?: Algorithms;
}

/** Answered with one key. */
export interface RouterQuestion {
  question: string;
  ifYes(): string[];
}

/** Answered with a line. */
export interface RouterRequest {
  request: string;
  onAnswer(answer: string): RouterResponse;
}

/** Lines to print, or something that only the terminal can do. */
export type RouterResponse = string[] | RouterQuestion | RouterRequest | "log out" | "ask password";

/** One session's modes and commands, which are those of the router's OS. */
export interface RouterCli {
  privileged: boolean;
  pageLength: number;
  readonly prompt: string;
  /** Whether lines are free text for now, as a banner's are. */
  readonly takesText: boolean;
  /** The most characters that a line can hold. */
  readonly lineLimit: number;
  /** Whether it would be a line of config here, and not a way to move between modes or to run a command. */
  isConfig(typed: string): boolean;
  run(typed: string): RouterResponse;
  /** Ctrl-C or Ctrl-Z at a prompt. */
  interrupt(key: string): string[];
  leaveConfig(): void;
  configureAtConsole(lines: string[]): string[];
}
