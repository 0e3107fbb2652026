// A VyOS router, with the replies that vyatta-cfg and vyos-1x give. A real bash reads the words of each command.
import { spawnSync } from "node:child_process";
import { startReplay } from "./replay.ts";

const LEAF = /^(?:description|host-name|mtu|hw-id|port|action|contact|commit-revisions|\w+-password)$/;
const MULTI = /^(?:address|name-server)$/;
const TOP = ["interfaces", "protocols", "service", "system", "firewall"];

export const FACTORY = [
  "interfaces ethernet eth0 address 192.0.2.1/24",
  "interfaces ethernet eth0 hw-id 02:00:00:00:00:01",
  "interfaces ethernet eth1 hw-id 02:00:00:00:00:02",
  "interfaces loopback lo",
  "service ssh",
  "system config-management commit-revisions 100",
  "system host-name r1",
  "system login user lab authentication encrypted-password $6$salt$firsthash",
];

export const RELOADS = "system config-management commit-confirm action reload";

type Path = string[];
const starts = (path: Path, lead: Path) => lead.every((word, at) => path[at] === word);
const keywordOf = (path: Path) => path.at(-2) ?? "";
const hasValue = (path: Path) => LEAF.test(keywordOf(path)) || MULTI.test(keywordOf(path));
const nodeOf = (path: Path) => (hasValue(path) ? path.slice(0, -1) : path).join("\0");

function set(config: Path[], path: Path): Path[] {
  if (config.some((each) => starts(each, path))) return config;
  const isReplaced = (each: Path) =>
    starts(path, each) || (LEAF.test(keywordOf(path)) && nodeOf(each) === nodeOf(path));
  return [...config.filter((each) => !isReplaced(each)), path];
}

/** The node above stays, though empty. A leaf with no value and a list with no entry do not. */
function remove(config: Path[], path: Path): Path[] {
  const left = config.filter((each) => !starts(each, path));
  const isNamed =
    hasValue(path) ||
    /^(?:ethernet|loopback|user|server|route|next-hop|rule|community)$/.test(keywordOf(path));
  const parent = path.slice(0, isNamed ? -2 : -1);
  return parent.length > 0 ? set(left, parent) : left;
}

function print(config: Path[]): string {
  const sorted = config.toSorted((a, b) => Number(nodeOf(a) > nodeOf(b)) - Number(nodeOf(a) < nodeOf(b)));
  const lineOf = (path: Path) =>
    (hasValue(path) ? [...path.slice(0, -1), `'${path.at(-1)}'`] : path).join(" ");
  return sorted.map((path) => `set ${lineOf(path)}`).join("\n");
}

/** The Ethernet ports, each up unless it is disabled. */
function brief(config: Path[]): string {
  const ports = config.filter((path) => starts(path, ["interfaces", "ethernet"]));
  const isOff = (name: string) => ports.some((path) => path[2] === name && path[3] === "disable");
  const rows = [...new Set(ports.map((path) => path[2]!))].map(
    (name) => `${name}  -  ${isOff(name) ? "A/D" : "u/u"}`,
  );
  return ["Interface  IP Address  S/L  Description", ...rows].join("\n");
}

/** `folder` is where bash runs, so that a test can see whether anything else did. */
export async function startVyos(folder: string, { release = "1.5", config = FACTORY } = {}) {
  let running = config.map((line) => line.split(" "));
  let timer: { before: Path[]; entry?: string } | undefined;
  const device = {
    saved: print(running),
    comments: [] as string[],
    hasRebooted: false,
    get config() {
      return print(running);
    },
    get hasTimer() {
      return timer !== undefined;
    },
    /** Someone else's commit. */
    commit(line: string) {
      running = set(running, line.split(" "));
    },
    expire() {
      device.hasRebooted = !reloads();
      [running, timer] = [timer!.before, undefined];
    },
  };
  const reloads = () => device.config.includes("commit-confirm action 'reload'");
  const wordsOf = (line: string): string[] => {
    const input = `words() { printf '%s\\0' "$@"; }\nset -o history -H\nwords ${line}\n`;
    return spawnSync("bash", { input, cwd: folder, encoding: "utf8" }).stdout.split("\0").slice(0, -1);
  };
  /** A session's changes lie over whatever is running. */
  const working = (state): Path[] => state.edits.reduce((all, edit) => edit(all), running);

  function commit(state, words: string[]): string {
    const wanted = working(state);
    if (print(wanted) === device.config) return "No configuration changes to commit";
    // Each part is checked and applied by itself.
    const bad = wanted.find((path) => path[1] === "ethernet" && path[2] === "eth9");
    const next = wanted.filter((path) => !bad || !starts(path, bad.slice(0, 3)));
    const comment = words.includes("comment") ? words[words.indexOf("comment") + 1]! : "commit";
    if (print(next) !== device.config) {
      device.comments.push(comment);
      if (words[0] === "commit-confirm") timer!.entry = `|1767225600|lab|cli|${comment}|`;
    }
    running = next;
    for (const path of next.filter(
      (each) => keywordOf(each) === "plaintext-password" && each.at(-1) !== "",
    )) {
      const user = path.slice(0, -2);
      running = set(remove(running, path), [
        ...user,
        "encrypted-password",
        `$6$salt$hash${device.comments.length}`,
      ]);
      if (release === "1.3") running = set(running, [...user, "plaintext-password", ""]);
    }
    if (bad)
      return '\nInterface "eth9" does not exist!\n\n[[interfaces ethernet eth9]] failed\nCommit failed';
    state.edits = [];
    return "";
  }

  function edit(state, [verb, ...path]: string[]): string {
    if (!TOP.includes(path[0]!))
      return `\n  Configuration path: [${path[0]}] is not valid\n  ${verb === "set" ? "Set" : "Delete"} failed\n`;
    if (path.at(-1)!.includes('"'))
      return '\n  Cannot use the double quote (") character in a value string\n  Value validation failed\n  Set failed\n';
    if (verb === "delete" && !working(state).some((each) => starts(each, path)))
      return "\n  Nothing to delete (the specified node does not exist)\n";
    if (verb === "set" && working(state).some((each) => starts(each, path)))
      return `\n  Configuration path: [${path.join(" ")}] already exists\n`;
    state.edits.push((all) => (verb === "set" ? set : remove)(all, path));
    return "";
  }

  function configure(state, line: string): string {
    if (line === "run show configuration commands | no-more") return device.config;
    if (line === "cli-shell-api showCfg --show-working-only | vyos-config-to-commands")
      return print(working(state));
    if (/^(set|delete) /.test(line)) return edit(state, wordsOf(line));
    if (/^commit( |$)/.test(line)) return commit(state, wordsOf(line));
    if (line === "rollback-soft 0") {
      const { before } = timer!;
      state.edits.push(() => before);
      return 'Rollback diff has been applied.\nUse "compare" to review the changes or "commit" to apply them.';
    }
    if (line === "confirm")
      return timer ? ((timer = undefined), "Reload timer stopped") : "No confirm pending";
    if (line === "save") {
      device.saved = device.config;
      return release === "1.3" ? "Saving configuration to '/config/config.boot'...\nDone" : "";
    }
    if (line !== "exit discard") return `\n  Invalid command: [${line.split(" ")[0]}]\n`;
    state.edits = undefined;
    return `${device.saved === device.config ? "" : "Warning: configuration changes have not been saved.\n"}exit`;
  }

  function answer(state, line: string): string {
    if (state.asked) {
      const words = wordsOf(state.asked);
      state.asked = undefined;
      if (line !== "y") return "commit-confirm canceled";
      timer = { before: running };
      return `Initialized commit-confirm; ${words[1]} minutes to confirm before reload\n${commit(state, words)}`.trimEnd();
    }
    if (line === "" || line.startsWith("#") || line.startsWith("set terminal ")) return "";
    if (line === "systemctl is-active commit-confirm.timer | cat - /tmp/commit-rev-entry")
      return `${timer ? "active" : "inactive"}\n${timer?.entry ?? "cat: /tmp/commit-rev-entry: No such file or directory"}`;
    if (line === "vyos-config-to-commands /config/config.boot") return device.saved;
    if (state.edits) return configure(state, line);
    if (line === "show configuration commands | no-more") return device.config;
    if (line === "show version") return `Version:          VyOS ${release}.0`;
    if (line === "show interfaces") return brief(running);
    if (line === "show configuration") return "system {\n}";
    if (line === "show lldp neighbors detail") return "LLDP is not configured";
    if (line === "configure") return ((state.edits = []), "");
    return `\n  Invalid command: [${line.split(" ")[0]}]\n`;
  }

  function reply(keys: string, state): string[] {
    const line = keys.replaceAll("\x16", "");
    let text: string;
    if (state.edits && line.startsWith("commit-confirm ")) {
      state.asked = line;
      const action = reloads() ? "reload previous config" : "reboot";
      text = `\ncommit-confirm will automatically ${action} in ${line.split(" ")[1]} minutes\nunless changes are confirmed.\nProceed ? [Y/n] `;
    } else {
      const output = /(?<!\x16)\?/.test(keys) ? "\nPossible completions:\n  <text>" : answer(state, line);
      text = `${output && `${output}\n`}${state.edits ? "[edit]\nlab@r1# " : "lab@r1:~$ "}`;
    }
    return [`\n${text}`.replaceAll("\n", "\r\n")];
  }

  return Object.assign(device, await startReplay({ login: ["lab@r1:~$ "], reply, echoes: true }));
}
