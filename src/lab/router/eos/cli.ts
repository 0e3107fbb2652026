import type { ConfigEditor } from "../config/editor.ts";
import { filtered } from "../filter.ts";
import { reload } from "../reload.ts";
import type { RouterState } from "../state.ts";
import type { RouterCli, RouterResponse } from "../types.ts";
import { cleanConfig, editorOf, render } from "./config.ts";
import { fileCommand } from "./files.ts";
import { probe, routesJson } from "./routes.ts";
import { configText, sessionDiff, SHOW, SHOW_JSON } from "./show.ts";
import type { EosSession, Switch } from "./switch.ts";

const INVALID = ["% Invalid input"];
const REFUSALS = {
  invalid: INVALID,
  incomplete: ["% Incomplete command"],
  ambiguous: ["% Ambiguous command"],
};

const secondsIn = (clock: string): number =>
  clock.split(":").reduce((total, part) => total * 60 + Number(part), 0);

/** Whether the words abbreviate the command. */
function abbreviates(typed: string, command: string): boolean {
  const [words, full] = [typed.toLowerCase().split(/ +/), command.split(" ")];
  return words.length === full.length && words.every((word, at) => full[at]?.startsWith(word));
}

/** One shell's modes and commands. As on EOS, a configuration mode also takes every exec command. */
export class EosCli implements RouterCli {
  privileged: boolean;
  pageLength = 24;
  readonly lineLimit = Infinity;
  #editor: ConfigEditor | undefined;
  #session: EosSession | undefined;
  #isConsole = false;

  constructor(
    private readonly device: RouterState,
    private readonly eos: Switch,
  ) {
    this.privileged = device.enablePassword === undefined;
  }

  get prompt(): string {
    if (this.takesText) return "";
    const entered = this.#editor?.path.at(-1);
    const mode = [
      "config",
      ...(this.#session ? [`s-${this.#session.name.slice(0, 6)}`] : []),
      ...(entered ? [entered.prompt ?? entered.mode] : []),
    ].join("-");
    const decoration = this.device.faults.promptDecoration ?? "";
    return `${this.eos.hostname}${decoration}${this.#editor ? `(${mode})` : ""}${this.privileged ? "#" : ">"}`;
  }

  get takesText(): boolean {
    return this.#editor?.onText !== undefined;
  }

  run(typed: string): RouterResponse {
    const editor = this.#editor;
    if (editor?.onText) return editor.run(typed) as string[];
    const line = this.eos.top.value(`alias ${typed.trim()}`) ?? typed.trim();
    if (line === "" || line.startsWith("!")) return [];
    const { deny, refuse, ignore, askOn } = this.device.faults;
    if (deny?.test(line)) return [`% Authorization denied for command '${line}'`];
    if (!editor) return this.#execute(line);
    if (refuse?.test(line)) return INVALID;
    if (askOn?.test(line))
      return {
        request: "Do you wish to proceed with this command? [y/N]",
        onAnswer: (answer) =>
          /^y/i.test(answer) ? this.#configure(editor, line) : ["Command aborted by user"],
      };
    return ignore?.test(line) ? [] : this.#configure(editor, line);
  }

  isConfig(typed: string): boolean {
    return this.#editor !== undefined && !/^\s*(!|show |commit|abort|end|exit)/.test(typed);
  }

  interrupt(key: string): string[] {
    if (key === "\x1a") this.leaveConfig();
    else if (this.#editor) this.#editor.onText = undefined;
    return [];
  }

  configureAtConsole(lines: string[]): string[] {
    this.#isConsole = true;
    const said = lines.flatMap((line) => {
      const editor = (this.#editor ??= editorOf(() => this.eos.running));
      if (editor.onText) return editor.run(line) as string[];
      return /^\s*(!|$)/.test(line) ? [] : (this.#configure(editor, line.trim()) as string[]);
    });
    this.leaveConfig();
    return said;
  }

  leaveConfig(): void {
    this.#editor?.leave();
    if (this.#editor && !this.#session) this.device.syslog.configured(this.#isConsole);
    if (this.#session) this.#session.user = undefined;
    this.#session = this.#editor = undefined;
  }

  #configure(editor: ConfigEditor, line: string): RouterResponse {
    const depth = editor.path.length;
    if (line === "end" || (line === "exit" && depth === 0)) return (this.leaveConfig(), []);
    if (line === "exit") return editor.leave(depth - 1);
    // In an access list, `abort` drops the edits of that list, and the session goes on.
    if (line === "abort" && editor.path.at(-1)?.draft) return (editor.path.pop(), []);
    const said = editor.run(line);
    if (typeof said !== "object" || !("problem" in said)) return said;
    const other = this.#inSession(editor, line) ?? this.#execute(line.replace(/^do /, ""));
    return other === INVALID ? REFUSALS[said.problem] : other;
  }

  #inSession(editor: ConfigEditor, line: string): RouterResponse | undefined {
    const { eos } = this;
    const session = this.#session;
    if (!session) return undefined;
    if (abbreviates(line, "show session-config diffs")) return sessionDiff(eos, session.name, session.config);
    if (abbreviates(line, "show session-config"))
      return configText(eos, session.config, "show session-config");
    if (abbreviates(line, "rollback clean-config")) {
      editor.leave();
      session.config = cleanConfig(session.config);
      return [];
    }
    if (abbreviates(line, "abort")) return this.#end(session, "abort");
    const [, command = "", clock = ""] = /^(\w{4,})(?: timer (\d\d:\d\d:\d\d))?$/.exec(line) ?? [];
    if (command === "" || !abbreviates(command, "commit")) return undefined;
    editor.leave();
    return this.#end(session, "commit", secondsIn(clock));
  }

  #end(session: EosSession, how: string, seconds?: number): RouterResponse {
    const error = how === "abort" ? this.eos.abort(session) : this.eos.commit(session, seconds);
    if (error) return [`% ${error}`];
    if (how === "commit") this.device.syslog.committed(this.device.username, session.name);
    if (session === this.#session) this.leaveConfig();
    return how === "commit" && this.eos.faults.commit === "hang up" ? "log out" : [];
  }

  #execute(line: string): RouterResponse {
    const { device, eos } = this;
    const [, setting, size] = /^term\w* (len|wid)\w* (\d+)$/.exec(line) ?? [];
    if (setting === "len" && !device.faults.stuckPager) this.pageLength = Number(size);
    if (setting) return [setting === "len" ? "Pagination disabled." : `Width set to ${size} columns.`];
    if (/^sh\w* /.test(line)) return this.#show(line);
    if (line === "exit" || line === "logout") return "log out";
    if (abbreviates(line, "enable")) {
      this.privileged ||= device.enablePassword === undefined;
      return this.privileged ? [] : "ask password";
    }
    if (!this.privileged) return ["% Invalid input (privileged mode required)"];
    if (
      ["write", "write memory", "copy running-config startup-config"].some((each) => abbreviates(line, each))
    ) {
      if (eos.faults.refuseSave)
        return ["% Error copying system:/running-config to flash:/startup-config (No space left on device)"];
      device.counts.saves++;
      eos.save();
      return ["Copy completed successfully."];
    }
    if (line === "reload")
      return reload(device, {
        choices: "[yes/no/cancel/diff]:",
        isModified: String(render(eos.running)) !== String(render(eos.startup)),
        save: () => eos.save(),
        start: () => eos.start(),
      });
    if (/^conf\w*( t\w*)?$/.test(line)) {
      this.leaveConfig();
      this.#editor = editorOf(() => eos.running);
      return [];
    }
    const [typed, name = `sess-${Date.now()}`, how, clock = ""] =
      /^conf\w* s\w*(?: ([\w.-]+)(?: (abort|commit)(?: timer (\d\d:\d\d:\d\d))?)?)?$/.exec(line) ?? [];
    if (!typed) return fileCommand(device, line) ?? probe(device, line) ?? INVALID;
    const session = how ? (eos.sessions.get(name) ?? `Session ${name} does not exist`) : eos.open(name);
    if (typeof session === "string") return [`% ${session}`];
    if (how) return this.#end(session, how, secondsIn(clock));
    this.leaveConfig();
    session.user = device.username;
    this.#session = session;
    this.#editor = editorOf(() => session.config);
    return [];
  }

  #show(line: string): RouterResponse {
    const [typed = "", ...pipes] = line.split(/ +\| */);
    if (!this.privileged && / (run|start)/.test(typed)) return ["% Invalid input (privileged mode required)"];
    const find = <T>(shows: Record<string, T>): T | undefined =>
      Object.entries(shows).find(([command]) => abbreviates(typed, command))?.[1];
    const data = pipes.includes("json")
      ? (find(SHOW_JSON)?.(this.device, this.eos) ?? routesJson(this.device, typed.replace(/ +/g, " ")))
      : undefined;
    if (pipes.includes("json"))
      return data ? JSON.stringify(data, null, 4).split("\n") : ["% This is an unconverted command"];
    return pipes.reduce(filtered, find(SHOW)?.(this.device, this.eos)) ?? INVALID;
  }
}
