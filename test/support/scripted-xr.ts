// IOS XR's two-stage config, as far as the tests go. A line is kept as its path, joined by line breaks.
const TIME = "Thu Jan  1 10:00:00.123 UTC";
const HEADER = [TIME, "Building configuration...", "!! IOS XR Configuration 7.9.2"];
const MODES = {
  router: "bgp",
  neighbor: "bgp-nbr",
  interface: "if",
  ntp: "ntp",
  "prefix-set": "pfx",
  "route-policy": "rpl",
};
const PORT = "TenGigE0/0/0/1";
const INVALID = ["    ^", "% Invalid input detected at '^' marker."];

const isUnder = (path: string, head: string) => path === head || path.startsWith(`${head}\n`);
const shown = (path: string) => path.replace(/.*\n/g, " ");

function withLine(config: string[], path: string): string[] {
  const [, parent = "", line] = /^(?:([^]*)\n)?(.*)$/.exec(path)!;
  const prefix = parent && `${parent}\n`;
  if (line.startsWith("no "))
    return config.filter(
      (each) =>
        !`${each.replaceAll("\n", " ")} `.startsWith(`${(prefix + line.slice(3)).replaceAll("\n", " ")} `),
    );
  if (config.includes(path)) return config;
  const rest = config.filter(
    (each) => !(line.startsWith("description ") && each.startsWith(`${prefix}description `)),
  );
  const at = parent ? rest.findLastIndex((each) => isUnder(each, parent)) + 1 : rest.length;
  return rest.toSpliced(at, 0, path);
}

export class Xr {
  running = ["hostname r1"];
  /** Replies by command, in place of its own. */
  says: Record<string, string[]> = {};
  holder: XrShell | undefined;
  trial: { shell: XrShell; before: string[] } | undefined;

  get lines(): string[] {
    return this.running.map(shown);
  }

  /** The first line about its one interface. */
  get port(): string {
    const state = this.running.includes(`interface ${PORT}\nshutdown`) ? "administratively down" : "up";
    return `${PORT} is ${state}, line protocol is ${state}`;
  }

  add(...path: string[]): void {
    for (let depth = 1; depth <= path.length; depth++)
      this.running = withLine(this.running, path.slice(0, depth).join("\n"));
  }

  expire(): void {
    [this.running, this.trial] = [this.trial!.before, undefined];
  }

  shell = () => new XrShell(this);
}

class XrShell {
  privileged = true;
  pageLength = 0;
  takesText = false;
  lineLimit = Infinity;
  #target: string[] | undefined;
  #path: string[] = [];
  #question: { prompt: string; ifYes(): void } | undefined;

  constructor(private readonly xr: Xr) {}

  get prompt(): string {
    const mode = ["config", ...this.#path.slice(-1).map((line) => MODES[line.split(" ")[0]])].join("-");
    return this.#question?.prompt ?? `RP/0/RP0/CPU0:r1${this.#target ? `(${mode})` : ""}#`;
  }

  isConfig = () => false;

  leaveConfig(): void {
    [this.#target, this.#path] = [undefined, []];
    if (this.xr.holder === this) this.xr.holder = undefined;
  }

  run(line: string): string[] {
    const { xr } = this;
    const question = this.#question;
    this.#question = undefined;
    if (question) return (line === "yes" && question.ifYes(), []);
    if (xr.says[line]) return xr.says[line];
    if (/^(terminal|!|$)/.test(line)) return [];
    if (/^(do )?show running-config$/.test(line))
      return [...HEADER, `!! Last configuration change at ${Math.random()}`, "!", ...xr.lines, "end"];
    if (this.#target) return this.#configure(line, this.#target);
    if (line === "show interfaces") return [TIME, xr.port];
    if (line.startsWith("show bgp ")) return [TIME, "% BGP instance 'default' not active"];
    if (line === "show lldp neighbors detail") return [TIME, "% LLDP is not enabled"];
    if (line === "show configuration sessions detail")
      return xr.trial ? [TIME, "     User: lab       Client: commit-confirm"] : [TIME];
    if (line !== "configure exclusive") return INVALID;
    if (xr.trial)
      return ["Cannot enter exclusive mode. A trial commit is underway in another configuration session."];
    if (xr.holder)
      return ["Cannot enter exclusive mode. The Configuration Namespace is locked by another agent."];
    [xr.holder, this.#target] = [this, []];
    return [TIME];
  }

  #configure(line: string, target: string[]): string[] {
    const { xr } = this;
    const result = (isReplace: boolean) => target.reduce(withLine, isReplace ? [] : xr.running);
    const isInPolicy = this.#path[0]?.startsWith("route-policy");
    if (line === "show configuration merge") return [...HEADER, ...result(false).map(shown), "end"];
    if (line === "show configuration") return [...HEADER, ...target.map(shown), "end"];
    if (line.endsWith("changes diff")) {
      const after = result(line.includes("configuration"));
      const gone = xr.running.filter((path) => !after.includes(path));
      const mark = (path: string) => (gone.includes(path) ? "-" : xr.running.includes(path) ? " " : "+");
      return [
        ...HEADER,
        ...gone.reduce(withLine, after).map((path) => `${mark(path)}  ${shown(path)}`),
        "   !",
        "end",
      ];
    }
    if (line.startsWith("commit")) return this.#commit(line, result(line.startsWith("commit replace")));
    if (line === "abort" && isInPolicy) this.#path = [];
    else if (/^(abort|end)$/.test(line) && xr.trial?.shell === this) {
      this.#question = {
        prompt: "Do you wish to exit? [no]: ",
        ifYes: () => (xr.expire(), this.leaveConfig()),
      };
      return ["You are exiting after a 'commit confirm' with an active rollback session."];
    } else if (/^(abort|end)$/.test(line)) this.leaveConfig();
    else if (line === "clear") this.#target = [];
    else if (line === "exit") this.#path.pop();
    else if (/^end-(policy|set)$/.test(line)) {
      this.#path.pop();
      target.push(line);
    } else if (line.includes("bogus")) return INVALID;
    else {
      // A line that a submode lacks is tried in those around it.
      const sibling = this.#path.findIndex((open) => open.split(" ")[0] === line.split(" ")[0]);
      if (sibling >= 0) this.#path.length = sibling;
      target.push([...this.#path, line].join("\n"));
      if (MODES[line.split(" ")[0]]) this.#path.push(line);
      if (line.startsWith("prefix-set ") && xr.running.includes(line))
        return [
          `% WARNING: Policy object ${line} exists! Reconfiguring it via CLI will replace current definition. Use abort to cancel.`,
        ];
    }
    return [];
  }

  #commit(line: string, after: string[]): string[] {
    const { xr } = this;
    if (/ comment .{61}/.test(line)) return INVALID;
    if (line === "commit" && xr.trial?.shell === this)
      return ((xr.trial = undefined), ["% Confirming commit for trial session."]);
    if (this.#target!.length === 0) return ["No configuration changes to commit."];
    const commit = () => {
      if (/^commit( replace)? confirmed \d+/.test(line))
        [xr.trial, xr.holder] = [{ shell: this, before: xr.running }, undefined];
      [xr.running, this.#target] = [after, []];
    };
    if (!line.startsWith("commit replace")) return (commit(), [TIME]);
    this.#question = { prompt: "Do you wish to proceed? [no]: ", ifYes: commit };
    return ["This commit will replace or remove the entire running configuration."];
  }
}
