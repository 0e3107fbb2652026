import { SHOW } from "./show.ts";
import type { Device } from "./types.ts";

/** Lines to print, or something that only the terminal can do. */
export type Outcome = string[] | "log out" | "ask password" | "ask to reload";

const EXEC = [
  ...Object.keys(SHOW),
  "enable",
  "disable",
  "exit",
  "logout",
  "configure terminal",
  "write memory",
  "reload",
];
const PRIVILEGED = new Set(["show running-config", "configure terminal", "write memory", "reload"]);
const SECTIONS: Record<string, string> = {
  interface: "config-if",
  router: "config-router",
  line: "config-line",
};
const GLOBAL_LINE = /^(ip|ipv6|ntp|snmp-server|logging|username|service|access-list) \S/;
const SECTION_LINE = /^(description|ip|ipv6|shutdown|mtu|neighbor|network|login|transport)\b/;

/** One session's modes and commands. */
export class Interpreter {
  privileged: boolean;
  pageLength = 24;
  #configMode: string | undefined;
  #section: string[] | undefined;

  constructor(private readonly device: Device) {
    this.privileged = device.enablePassword === undefined;
  }

  get prompt(): string {
    const { hostname, faults } = this.device;
    const name = this.#configMode ? `${hostname.slice(0, 20)}(${this.#configMode})` : hostname;
    return `${name}${faults.promptDecoration ?? ""}${this.privileged ? "#" : ">"}`;
  }

  run(typed: string): Outcome {
    const line = typed.trim();
    if (line === "" || line.startsWith("!")) return [];
    if (!this.#configMode) return this.#execute(line);
    return line.startsWith("do ") ? this.#execute(line.slice(3)) : this.#configure(line);
  }

  #execute(line: string): Outcome {
    const [, setting, size] = /^term\w* (len|wid)\w* (\d+)$/.exec(line) ?? [];
    if (setting === "len" && !this.device.faults.stuckPager) this.pageLength = Number(size);
    if (setting) return [];

    const [, typed = line, filter, pattern = ""] = /^(.*?) *\| *(i|e|b)\w* (.+)$/.exec(line) ?? [];
    const words = typed.split(/ +/);
    const matches = EXEC.filter((command) => {
      const full = command.split(" ");
      return (
        (this.privileged || !PRIVILEGED.has(command)) && words.every((word, at) => full[at]?.startsWith(word))
      );
    });
    const [command] = matches;
    if (command === undefined) return this.#invalid();
    if (matches.length > 1) return [`% Ambiguous command:  "${line}"`];
    if (words.length < command.split(" ").length) return ["% Incomplete command.", ""];
    const show = SHOW[command];
    return show ? filtered(show(this.device), filter, pattern) : this.#act(command);
  }

  #act(command: string): Outcome {
    switch (command) {
      case "enable":
        if (this.device.enablePassword === undefined) this.privileged = true;
        return this.privileged ? [] : "ask password";
      case "disable":
        this.privileged = false;
        return [];
      case "configure terminal":
        this.#configMode = "config";
        return ["Enter configuration commands, one per line.  End with CNTL/Z."];
      case "write memory":
        return ["Building configuration...", "[OK]"];
      case "reload":
        return "ask to reload";
      default:
        return "log out";
    }
  }

  #configure(line: string): Outcome {
    const [keyword = "", argument] = line.split(/ +/);
    const positive = line.replace(/^no /, "");
    if (line === "end" || line === "exit") {
      this.#configMode = line === "exit" && this.#section ? "config" : undefined;
      this.#section = undefined;
    } else if (keyword === "hostname" && argument) {
      this.device.hostname = argument;
    } else if (Object.hasOwn(SECTIONS, keyword) && argument) {
      this.#configMode = SECTIONS[keyword];
      this.#section = this.device.config.get(line) ?? [];
      this.device.config.set(line, this.#section);
    } else if (this.#section && SECTION_LINE.test(positive)) {
      const kept = this.#section.filter((other) => !`${other} `.startsWith(`${positive} `));
      this.#section.splice(0, Infinity, ...kept, ...(positive === line ? [line] : []));
    } else if (GLOBAL_LINE.test(positive)) {
      if (positive === line) this.device.config.set(line, []);
      else this.device.config.delete(positive);
    } else return this.#invalid();
    return [];
  }

  #invalid(): string[] {
    return [`${" ".repeat(this.prompt.length)}^`, "% Invalid input detected at '^' marker.", ""];
  }
}

/** `| include`, `| exclude` and `| begin`, by their first letter. The pattern is plain text, with `|` for "or". */
function filtered(lines: string[], filter: string | undefined, pattern: string): string[] {
  const matches = (line: string): boolean => pattern.split("|").some((text) => line.includes(text));
  if (filter === "b") return lines.some(matches) ? lines.slice(lines.findIndex(matches)) : [];
  return filter ? lines.filter((line) => matches(line) === (filter === "i")) : lines;
}
