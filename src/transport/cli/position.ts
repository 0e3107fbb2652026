import { getOrCreate } from "../../base/maps.ts";
import type { Dialect } from "./dialect.ts";
import { isChange } from "./exchange.ts";
import type { Prompt } from "./reply-lines.ts";

/** What a client says when it has reached another host, whatever alias or bare name started it. */
const CONNECTED =
  /^\s*(Trying .*\.\.\. ?Open|Connected to \S+( \.\.\.)?$|Escape character is |Last login: |User Access Verification|Warning: Permanently added |--- [A-Z]+ \d+\.\d|Type .* to end this session|To exit type )/;
const ASKS_FOR_LOGIN = /(password|username|login)[^:]{0,80}:$/i;
const TRANSFERS = /\bcopy?\b|:\/\//i;
/** Commands that may put a new hostname into effect from outside configuration mode. */
const CONFIGURES = /^\s*(do +)?(conf(ig?|igur?|igure)?|copy?|wr(it?|ite)?|rollback)(\s|$)/i;
const NEVER_MOVES = /^\s*(ping|trace(route)?|dir|clear|term(inal)?)(\s|$)/i;
/** In configuration mode, a bare "ssh" or "login" is a setting. */
const RUNS_FROM_CONFIG = /^\s*(do|run|exe(c|cu|cut|cute)?|change\w*|switchto)\s/i;
const ENDS_CONFIGURING = /^\s*(end?|ex(it?)?|q(u|ui|uit)?|ret(u|ur|urn)?|abo(rt?)?|comm(it?)?)(\s|$)/i;
const GIVES_UP_PRIVILEGE = /^\s*(do +)?(disa(b|bl|ble)?|en(a|ab|abl|able)?|ex(it?)?|quit|logout)(\s|$)/i;
const RETURNS = /^\s*(exit?|quit|logout|switchback)\s*$/i;
const CLOCK = /\d\d:\d\d(:\d\d)?/;

export interface CommandOutcome {
  command: string;
  lines: string[];
  /** Those that were answered. */
  questions: string[];
  prompt: Prompt;
}

const withIndices = new WeakMap<RegExp, RegExp>();

/** All that a prompt says beside the device's name: the mode, and a context, domain, VRF or user. */
function withoutName({ text, mode }: Prompt): string {
  const pattern = getOrCreate(withIndices, mode.prompt, () => new RegExp(mode.prompt, "d"));
  const [start, end] = pattern.exec(text)?.indices?.groups?.name ?? [0, 0];
  return (text.slice(0, start) + text.slice(end)).replace(CLOCK, "");
}

/** Follows whether a session is still where its login left it. Where that cannot be told, it is not. */
export class SessionPosition {
  #atLogin: Prompt;
  #last: Prompt;
  #looksAsAtLogin = true;
  /** The device's name as of now, since it may be renamed. */
  #name: string;
  #lastName: string;
  /**
   * `renamed or other`: a command of unknown effect brought another name.
   * `unknown` is for good: the prompt no longer tells the two places apart.
   */
  #system: "own" | "renamed or other" | "other" | "unknown" = "own";
  #isAltered = false;

  constructor(prompt: Prompt) {
    this.#atLogin = this.#last = prompt;
    this.#name = this.#lastName = prompt.name;
  }

  /** In any mode or context of it. */
  get isOnOwnDevice(): boolean {
    return this.#system === "own";
  }

  get hasSurelyLeft(): boolean {
    return this.#system === "other" || this.#system === "unknown";
  }

  get looksAsAtLogin(): boolean {
    return this.#looksAsAtLogin;
  }

  /** At any privilege, which the prompt's last character shows. */
  get hasOwnConfig(): boolean {
    if (this.isAtLogin) return true;
    return (
      this.isOnOwnDevice && withoutName(this.#last).slice(0, -1) === withoutName(this.#atLogin).slice(0, -1)
    );
  }

  get isAtLogin(): boolean {
    return this.isOnOwnDevice && this.looksAsAtLogin && !this.#isAltered;
  }

  /** Whether the login ended in a mode from which no more privilege is to be had. */
  get isPrivileged(): boolean {
    return this.#atLogin.mode.enable === undefined;
  }

  follow(dialect: Dialect, reply: CommandOutcome): void {
    const { command, prompt } = reply;
    const [from, wasAtLogin] = [this.#last, this.isAtLogin];
    const isShortened = prompt.mode.shortensName && this.#lastName.startsWith(prompt.name);
    const name = isShortened ? this.#lastName : prompt.name;
    const isNewName = name !== this.#lastName;
    [this.#last, this.#lastName] = [prompt, name];
    if (prompt.text !== from.text) this.#looksAsAtLogin = looksAlike(prompt, this.#atLogin);
    if (this.#system === "unknown") return;

    const onlyShows = command === dialect.probe || (dialect.shows.test(command) && !command.includes(";"));
    const isSetting = isConfiguring(from) && isConfiguring(prompt) && !RUNS_FROM_CONFIG.test(command);
    const mayAct = !onlyShows && !isSetting;
    this.#isAltered ||= mayAct && isChange(dialect.alters, command);
    const isListed = (): boolean =>
      isChange(dialect.moves, command) && (isNewName || !wasRefused(dialect, reply));
    const showsMove = (): boolean =>
      prompt.mode.elsewhere || loggedIn(reply) || lostPrivilege(command, from, prompt);
    if (mayAct && (isListed() || showsMove())) this.#system = name === this.#name ? "unknown" : "other";
    else if (this.#system !== "own") {
      if (name === this.#name) this.#system = RETURNS.test(command) ? "own" : "unknown";
    } else if (onlyShows) {
      // The device changed its prompt by itself.
      this.#name = name;
      if (wasAtLogin && prompt.mode.name === from.mode.name)
        [this.#atLogin, this.#looksAsAtLogin] = [prompt, true];
    } else if (isNewName && !mayBeRenamed(command, from, prompt)) this.#system = "renamed or other";
    else {
      this.#name = name;
      // On some systems, an entry that is being edited looks like the domain of that name.
      const isAmbiguous = !wasAtLogin && this.isAtLogin && isConfiguring(prompt);
      if (isAmbiguous && !ENDS_CONFIGURING.test(command)) this.#system = "unknown";
    }
  }
}

function looksAlike(one: Prompt, other: Prompt): boolean {
  return one.text === other.text || withoutName(one) === withoutName(other);
}

function isConfiguring({ mode }: Prompt): boolean {
  return mode.leave !== undefined;
}

function loggedIn({ command, lines, questions }: CommandOutcome): boolean {
  if (TRANSFERS.test(command)) return false;
  return questions.some((each) => ASKS_FOR_LOGIN.test(each)) || lines.some((line) => CONNECTED.test(line));
}

/** The last that the device said is an error. */
function wasRefused(dialect: Dialect, { command, lines }: CommandOutcome): boolean {
  const last = lines.findLast((line) => line.trim() !== "") ?? "";
  return !command.includes(";") && dialect.errors.some((pattern) => pattern.test(last));
}

/** As on arriving at another host, which may have the same name. */
function lostPrivilege(command: string, from: Prompt, to: Prompt): boolean {
  return !from.mode.enable && to.mode.enable !== undefined && !GIVES_UP_PRIVILEGE.test(command);
}

function mayBeRenamed(command: string, from: Prompt, to: Prompt): boolean {
  if (CONFIGURES.test(command) || NEVER_MOVES.test(command)) return true;
  if (isConfiguring(to)) return !RUNS_FROM_CONFIG.test(command);
  return isConfiguring(from) && ENDS_CONFIGURING.test(command);
}
