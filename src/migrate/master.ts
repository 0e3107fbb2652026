// What a Brine master would make of a Salt master's settings.
import { resultOrError, SourceError } from "../base/errors.ts";
import { isMapping } from "../base/values/value.ts";
import { BUILT_IN_PILLARS } from "../settings/ext-pillar.ts";
import { faultsIn } from "../settings/faults.ts";
import { loadMasterConfig } from "../settings/master.ts";
import { reactorRules } from "../settings/reactor.ts";
import { configFiles, SettingsFiles } from "../settings/read.ts";
import type { Finding } from "./report.ts";

/** The built-in runners. This folder may not import the master, so a test holds the two together. */
export const RUNNERS: Record<string, string> = {
  backup: "blame changes compare diff list log mirror search show",
  bgp: "neighbors",
  cluster: "forget status",
  credentials: "braked release",
  doc: "runner",
  drift: "check list plan",
  event: "send",
  fileserver: "envs file_list status update",
  git_pillar: "update",
  inventory: "accept list refresh status",
  jobs: "active list_job list_jobs lookup_jid",
  manage: "devices down history status up",
  mine: "age get",
  net: "find findarp findmac interfaces lldp multi_find topology",
  pillar: "check diff show_pillar",
  plan: "apply approve audit create list refresh reject revert show stop",
  salt: "execute",
  saltutil: "sync_all sync_pillar sync_runners sync_utils",
  state: "event orch orchestrate",
  store: "export import",
};

const CODE_FOLDERS = /^(runner|module|pillar|engines|utils)_dirs$/;

export function hasRunner(fullName: string): boolean {
  const [module = "", name = ""] = fullName.split(".");
  return Object.hasOwn(RUNNERS, module) && RUNNERS[module]!.split(" ").includes(name);
}

export function findingOf({ file, line = 1, reason }: SourceError): Finding {
  return { file, line, kind: "option", name: /'(.*?)'/.exec(reason)?.[1] ?? "", problem: reason };
}

export interface MasterFindings {
  findings: Finding[];
  /** `salt://` URLs and absolute paths, each with the place that names it. */
  reactors: (Pick<Finding, "file" | "line"> & { name: string; tag: string })[];
  /** The settings by which files or pillar come from somewhere that the check does not read. */
  otherSources: string[];
}

/** `hasPillar` says whether the tree has that module in `_pillar/`. */
export function checkMaster(dir: string, hasPillar: (name: string) => boolean): MasterFindings {
  const files = configFiles(dir, "master");
  if (files.length === 0) return { findings: [], reactors: [], otherSources: [] };
  const settings = new SettingsFiles(files);
  const loaded = resultOrError(() => loadMasterConfig(dir));
  const faults = loaded instanceof Error ? faultsOf(loaded) : [];
  const pillars = [settings.values.ext_pillar ?? []]
    .flat()
    .flatMap((item) => (isMapping(item) ? Object.keys(item) : []));
  for (const name of pillars.filter((each) => !BUILT_IN_PILLARS.includes(each) && !hasPillar(each)))
    faults.push(
      settings.fault(
        "ext_pillar",
        `there is no external pillar '${name}'; write it in _pillar/, or use cmd_json`,
      ),
    );
  for (const key of Object.keys(settings.values).filter((each) => CODE_FOLDERS.test(each)))
    faults.push(
      settings.fault(key, `no code is loaded from '${key}'; port what is there into the file roots`),
    );
  const rules = resultOrError(() => reactorRules(settings));
  const { file, line = 1 } = settings.fault("reactor", "");
  return {
    findings: faults.map(findingOf),
    reactors: (rules instanceof Error ? [] : rules).flatMap((rule) =>
      rule.files.map((name) => ({ file, line, name, tag: rule.tag })),
    ),
    otherSources: [
      ...([settings.values.gitfs_remotes ?? []].flat().length > 0 ? ["gitfs_remotes"] : []),
      ...pillars.map((name) => `ext_pillar: ${name}`),
    ],
  };
}

function faultsOf(error: Error): SourceError[] {
  if (error instanceof SourceError) return [...faultsIn(error)];
  throw error;
}
