// Junos's RPCs, for config that is a flat list of statements such as "system host-name j1".
import { escapeXml, findXml, xmlText } from "../../../src/transport/xml-tree.ts";
import { OK, rpcError } from "./server.ts";

const fromXml = ({ name, children, text }) =>
  children.length === 0 ? [`${name} ${text}`] : children.flatMap(fromXml).map((rest) => `${name} ${rest}`);

function fromText(text) {
  const path = [];
  return [...text.replace(/^#.*/gm, "").matchAll(/([^{};]*)([{};])/g)].flatMap(([, words, mark]) => {
    if (mark === ";") return [...path, words.trim()].join(" ");
    void (mark === "{" ? path.push(words.trim()) : path.pop());
    return [];
  });
}

export function junosDevice() {
  const marked = (sign, lines, others) =>
    lines.filter((line) => !others.includes(line)).map((line) => `${sign}  ${line};`);
  const compare = (old) => [...marked("-", old, device.candidate), ...marked("+", device.candidate, old)];
  const device = {
    capabilities: [
      "urn:ietf:params:netconf:base:1.0",
      "urn:ietf:params:xml:ns:netconf:capability:candidate:1.0",
      "http://xml.juniper.net/netconf/junos/1.0",
    ],
    history: [{ config: ["system host-name j1"], log: "" }],
    candidate: ["system host-name j1"],
    holder: undefined,
    get running() {
      return device.history[0].config;
    },
    /** The timer of a pending commit runs out. */
    expire() {
      device.history.unshift({ config: device.history[1].config, log: "" });
      device.candidate = device.running;
    },
    leave: (session) => device.holder === session && device["unlock-configuration"](),
    "get-software-information": () =>
      "<software-information><host-name>j1</host-name><product-model>mx204</product-model><junos-version>21.4R3.15</junos-version></software-information>",
    "get-chassis-inventory": () =>
      "<chassis-inventory><chassis><serial-number>JN123</serial-number></chassis></chassis-inventory>",
    "get-system-uptime-information": () =>
      '<system-uptime-information><uptime-information><up-time junos:seconds="4200">1:10</up-time></uptime-information></system-uptime-information>',
    "get-interface-information": () =>
      "<interface-information><physical-interface><name>\nxe-0/0/0\n</name></physical-interface></interface-information>",
    command: ({ text }) =>
      text.startsWith("show ") ? `<output>\n  you said ${escapeXml(text)}\n</output>` : undefined,
    "get-configuration"({ attributes: { compare: comparing, rollback, database } }) {
      if (comparing) {
        const lines = compare(device.history[rollback].config);
        const diff = lines.length > 0 ? `\n[edit]\n${escapeXml(lines.join("\n"))}` : "";
        return `<configuration-information><configuration-output>${diff}\n</configuration-output></configuration-information>`;
      }
      const lines = (database === "committed" ? device.running : device.candidate).map(
        (line) => `${line};\n`,
      );
      return `<configuration-text>\n## Last commit: ${device.history.length}\n${escapeXml(lines.join(""))}</configuration-text>`;
    },
    "get-rollback-information"(operation) {
      const lines = device.history[xmlText(operation, "rollback")]?.config.map((line) => `${line};\n`);
      const output = `<configuration-output>\n## Last changed: 0\n${escapeXml(lines?.join("") ?? "")}</configuration-output>`;
      return (
        lines &&
        `<rollback-information><load-success/><configuration-information>${output}</configuration-information></rollback-information>`
      );
    },
    "lock-configuration"(_, session) {
      if (device.holder) return rpcError("lock-denied", "configuration database locked by: alice");
      if (compare(device.running).length > 0)
        return rpcError("lock-denied", "configuration database modified");
      device.holder = session;
      return "";
    },
    "unlock-configuration": () => (([device.holder, device.candidate] = [undefined, device.running]), ""),
    "load-configuration"({ attributes: { action, format, rollback }, children: [body] }) {
      let problems = "";
      if (rollback) device.candidate = device.history[rollback].config;
      if (action === "override") device.candidate = [];
      const statements = () => (format === "xml" ? body.children.flatMap(fromXml) : fromText(body.text));
      const commands = !body
        ? []
        : action === "set"
          ? body.text.trim().split("\n")
          : statements().map((line) => `set ${line}`);
      for (const [, verb, line] of commands.map((command) => /^(\S+) (.*)/.exec(command))) {
        const more = "<error-info><bad-element>bogus</bad-element></error-info>";
        const isUnder = (each) => `${each} `.startsWith(`${line} `);
        if (line.includes("bogus")) problems += rpcError("operation-failed", "syntax error", { more });
        else if (verb === "set") device.candidate = [...new Set([...device.candidate, line])];
        else if (device.candidate.some(isUnder))
          device.candidate = device.candidate.filter((each) => !isUnder(each));
        else problems += rpcError("", "statement not found", { severity: "warning" });
      }
      return `<load-configuration-results>${problems}${OK}</load-configuration-results>`;
    },
    "commit-configuration"(operation) {
      if (device.candidate.some((line) => line.includes("undefined-policy")))
        return `<commit-results>${rpcError("operation-failed", "Policy error: referenced but not defined")}</commit-results>`;
      // As on the real thing, a check confirms a pending commit too.
      device.history[0].isPending = false;
      const minutes = xmlText(operation, "confirm-timeout");
      if (findXml(operation, "check").length === 0)
        device.history.unshift({
          config: device.candidate,
          log: xmlText(operation, "log") ?? "",
          minutes,
          isPending: Boolean(minutes),
        });
      return "<commit-results><routing-engine><name>re0</name><commit-success/></routing-engine></commit-results>";
    },
    "get-commit-information"() {
      const entries = device.history.map(
        ({ log, minutes, isPending }) =>
          `<commit-history><user>tester</user><date-time junos:seconds="1"/><log>${escapeXml(log)}</log>` +
          (minutes ? `<comment>commit confirmed, rollback in ${minutes}mins</comment>` : "") +
          `${isPending ? "<commit-confirmed>rollback pending</commit-confirmed>" : ""}</commit-history>`,
      );
      return `<commit-information>${entries.join("")}</commit-information>`;
    },
  };
  return device;
}
