import { errorOf, SourceError } from "../../base/errors.ts";
import { nearest } from "../../base/suggest.ts";
import { loadYaml } from "../../render/yaml/load.ts";
import { FUNCTION, PARSERS } from "../getters/declarations.ts";
import { DEFINITION, PLATFORM_PARTS, scriptsFor } from "./catalogue.ts";
import type { PlatformPart } from "./catalogue.ts";
import type { PlatformExports, PlatformFile, PlatformFiles } from "./sources.ts";
import { custom, FieldError, object, optional, read } from "../../base/schema/index.ts";
import type { Schema, Spec } from "../../base/schema/index.ts";
import type { NetconfExtension } from "../netconf/session.ts";
import { configKind } from "../config/index.ts";
import { readTreeFile, TREE_FILE } from "../config/offline.ts";
import { ACCESS_FILE, parseAccessRules } from "../config/lockout/rules.ts";
import { SYSLOG_FILE, syslogRulesOf } from "../syslog/rules.ts";
import { catalogueOf } from "./index.ts";
import type { Platform } from "./index.ts";

const NAME = /^[A-Za-z0-9][\w.-]*$/;
/** Only the manual reads tested.yaml, but a copy of a shipped folder has it. */
const DATA_FILES = [
  DEFINITION,
  "config.yaml",
  TREE_FILE,
  ACCESS_FILE,
  SYSLOG_FILE,
  "secrets.txt",
  "tested.yaml",
];

const withMethods = (...names: string[]): Schema =>
  optional(
    custom(`an object with the functions ${names.join(", ")}`, (value): value is unknown =>
      names.every((name) => typeof (value as PlatformExports | null)?.[name] === "function"),
    ),
  );

/** What each part may export. A misspelt name would otherwise leave the inherited one in effect, unseen. */
const EXPORTS: Record<PlatformPart, Schema> = {
  getters: PARSERS,
  management: object({
    ntp: withMethods("read", "add", "remove"),
    snmp: withMethods("text", "setText", "communities", "setCommunity", "removeCommunity"),
    users: withMethods("read", "set", "remove"),
    probes: withMethods("read", "set", "remove", "schedule"),
  }),
  netconf: object({
    capability: "text?",
    execCommand: "text?",
    readyAfterHello: "boolean?",
    probe: "text?",
    errorOf: FUNCTION,
    repair: FUNCTION,
    isHarmless: FUNCTION,
    isMove: FUNCTION,
    checkCommand: FUNCTION,
    runCommand: FUNCTION,
    grains: FUNCTION,
    datastore: FUNCTION,
  } satisfies Record<keyof NetconfExtension, Spec>),
};

/** What is wrong in users' platforms, with file and line. */
export async function platformFaults(files: PlatformFiles): Promise<SourceError[]> {
  const faults = new Map<string, SourceError>();
  for (const path of files.keys()) {
    try {
      await check(files, path);
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      const text = [...files.values()].find((each) => each.file === error.file)?.text;
      const isPlaced = !(error instanceof FieldError) || text === undefined;
      faults.set(
        error.message,
        isPlaced ? error : new SourceError(error.reason, error.file, lineOf(text, error.keys)),
      );
    }
  }
  return [...faults.values()];
}

async function check(files: PlatformFiles, path: string): Promise<void> {
  const [name = "", inside = ""] = path.split(/\/(.*)/);
  if (name.startsWith("_")) return;
  const written = files.get(path)!;
  const isCode = written.load !== undefined || path.endsWith(".json");
  if (!NAME.test(name))
    throw new SourceError("a platform's name may have only letters, digits and . _ -", written.file);
  if (inside === "" || !(isCode || DATA_FILES.includes(inside))) {
    throw new SourceError(
      `a platform is _platforms/NAME/${DEFINITION}, and beside it may stand config.yaml, tree.yaml, access.yaml, syslog.yaml, secrets.txt and code`,
      written.file,
    );
  }
  const catalogue = catalogueOf(files);
  catalogue.check(name);
  if (inside === "config.yaml") await checkConfigFile(written, catalogue.find(name));
  if (inside === TREE_FILE) await readTreeFile(loadYaml(written.text, written.file), written.file);
  if (inside === ACCESS_FILE) parseAccessRules(written);
  if (inside === SYSLOG_FILE) syslogRulesOf(catalogue.find(name));
  const part = PLATFORM_PARTS.find((each) => scriptsFor(each).includes(inside));
  const meant = written.load && nearest(inside.replace(/[/.].*/, ""), PLATFORM_PARTS);
  if (meant && !scriptsFor(meant as PlatformPart).some((each) => files.has(`${name}/${each}`)))
    throw new SourceError(
      `Brine loads only ${meant}.ts or ${meant}/index.ts, and this folder has neither`,
      written.file,
    );
  if (part === undefined) return;
  const first = scriptsFor(part).find((each) => files.has(`${name}/${each}`));
  if (first !== inside)
    throw new SourceError(`${first} holds this platform's ${part} too; remove one of them`, written.file);
  // A script that did not load has been reported already.
  const exports = await written.load!().catch(() => ({}));
  const offered = Object.entries(exports).filter(([key]) => !key.startsWith("_"));
  const fault = errorOf(() => read(EXPORTS[part], Object.fromEntries(offered), "strict"));
  if (fault) throw new SourceError(`the export ${fault.message}`, written.file);
}

async function checkConfigFile({ text, file }: PlatformFile, { backup }: Platform): Promise<void> {
  const data = loadYaml(text, file);
  if (configKind(data, file) === "candidate")
    (await import("../config/candidate/cli/rules.ts")).parseRules(data, file);
  else (await import("../config/lines/rules.ts")).parseRules(data, file, backup);
}

/** The line of the last of `keys` that the text has. */
function lineOf(text: string, keys: string[]): number {
  let found = { depth: 0, line: 1 };
  loadYaml(text, "", {
    onEntry(path, line) {
      const leadsThere = path.every((step, at) => [keys[at], `${keys[at]}+`].includes(String(step)));
      if (leadsThere && path.length > found.depth) found = { depth: path.length, line };
    },
  });
  return found.line;
}
