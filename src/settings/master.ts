import { join } from "node:path";
import { SourceError } from "../base/errors.ts";
import type { InferFields } from "../base/schema/index.ts";
import { API_KEYS, apiConfig } from "./api.ts";
import type { ApiConfig } from "./api.ts";
import { backupMirror } from "./backup-mirror.ts";
import type { BackupMirrorConfig } from "./backup-mirror.ts";
import { clusterConfig } from "./cluster.ts";
import type { ClusterConfig } from "./cluster.ts";
import { checkKeys, COMMON_SETTINGS, commonConfig, optsOf } from "./common.ts";
import type { CommonConfig } from "./common.ts";
import { driftCheck } from "./drift-check.ts";
import type { DriftCheck } from "./drift-check.ts";
import { checkNotEmptied, noteFilled } from "./emptied.ts";
import { extPillars, gitPillarsOf, isInventory } from "./ext-pillar.ts";
import type { ExtPillar } from "./ext-pillar.ts";
import { withAllFaults } from "./faults.ts";
import { GIT_KEYS, gitSettings, INERT_GIT_KEYS } from "./git.ts";
import { approvalRules } from "./plan-approvals.ts";
import type { ApprovalRule } from "./plan-approvals.ts";
import { pathsOfDaemon } from "./private-paths.ts";
import type { NamedPath } from "./private-paths.ts";
import { reactorRules } from "./reactor.ts";
import type { ReactorRule } from "./reactor.ts";
import { configFiles, noConfig, SettingsFiles, stampOf, unreadDropIns } from "./read.ts";
import { syslogConfig } from "./syslog.ts";
import type { SyslogConfig } from "./syslog.ts";

const MASTER_SETTINGS = {
  interface: { type: "text", default: "127.0.0.1" },
  ret_port: { type: "integer", default: 4506, min: 0, max: 65535 },
  auto_accept: { type: "boolean", default: false },
  keep_jobs_seconds: { type: "number", default: 86400, min: 0 },
  ext_pillar_first: { type: "boolean", default: false },
  keep_backups: { type: "integer", default: 100, min: 1 },
  keep_plans_days: { type: "number", default: 90, min: 0 },
  keep_audit_days: { type: "number", default: 365, min: 0 },
  cabling_file: "text?",
  cabling_ignore: { type: "names", default: [] as string[] },
  timeout: { type: "number", default: 5, min: 0 },
  gather_job_timeout: { type: "number", default: 10, min: 0 },
  reactor_loop_limit: { type: "integer", default: 10, min: 0 },
  reactor_rate_limit: { type: "integer", default: 500, min: 1 },
} as const;

export type MasterConfig = CommonConfig &
  InferFields<typeof MASTER_SETTINGS> & {
    api: ApiConfig;
    backup_mirror?: BackupMirrorConfig;
    cluster?: ClusterConfig;
    drift_check?: DriftCheck;
    plan_approvals: ApprovalRule[];
    reactor: ReactorRule[];
    syslog?: SyslogConfig;
    ext_pillar: ExtPillar[];
    /** For a proxy on the same machine to keep its jobs out of. */
    privatePaths: NamedPath[];
  };

const REFUSED = `publisher_acl publisher_acl_blacklist peer peer_run
  decrypt_pillar master_tops autosign_file autoreject_file autosign_grains_dir open_mode order_masters syndic_master
  rest_tornado engines schedule file_ignore_regex file_ignore_glob master_job_cache
  ext_job_cache event_return`.split(/\s+/);

const ADVICE = { engines: ". To take devices' syslog, use the setting 'syslog'" };

/** A Salt master hands these to its minions. */
const PROXY_STATE_SETTINGS = { failhard: false, state_top: "top.sls", state_auto_order: true };

export function loadMasterConfig(dir: string): MasterConfig {
  const files = configFiles(dir, "master");
  if (files.length === 0) throw noConfig(dir, "master");
  return withAllFaults((faulty) => masterConfig(new SettingsFiles(files).omit(faulty), dir));
}

function masterConfig(settings: SettingsFiles, dir: string): MasterConfig {
  settings.warnings.push(...unreadDropIns(dir, "master"));
  for (const [key, usual] of Object.entries(PROXY_STATE_SETTINGS)) {
    if ((settings.values[key] ?? usual) !== usual)
      throw settings.fault(key, `'${key}' is not passed on to minions; set it in the proxy's config`);
  }
  const known = [
    ...Object.keys({ ...COMMON_SETTINGS, ...MASTER_SETTINGS }),
    ...API_KEYS,
    "backup_mirror",
    ...GIT_KEYS,
    "cluster",
    "drift_check",
    "ext_pillar",
    "plan_approvals",
    "reactor",
    "syslog",
  ];
  checkKeys(settings, {
    known,
    refused: REFUSED,
    advice: ADVICE,
    inert: ["keep_jobs", ...INERT_GIT_KEYS],
    ownKeys: false,
  });
  const typed = { ...commonConfig(settings, dir), ...settings.readAll(MASTER_SETTINGS) };
  if (typed.cabling_file && !typed.cabling_file.startsWith("salt://"))
    throw settings.fault("cabling_file", "'cabling_file' must be a salt:// URL, such as salt://cabling.csv");
  const api = apiConfig(settings, dir, typed.nodegroups);
  // Templates can read opts, and these have credentials.
  const { cluster: _, backup_mirror: _mirror, ...opts } = optsOf(settings, typed);
  const ext_pillar = extPillars(settings, dir, typed.file_roots.base);
  return {
    ...typed,
    api,
    backup_mirror: backupMirror(settings, dir),
    cluster: clusterConfig(settings, dir),
    drift_check: driftCheck(settings, typed.nodegroups),
    plan_approvals: approvalRules(settings, typed.nodegroups),
    reactor: reactorRules(settings),
    syslog: syslogConfig(settings),
    ext_pillar,
    git: gitSettings(settings, dir, gitPillarsOf(ext_pillar)),
    privatePaths: pathsOfDaemon("master", { ...settings.values, ...opts }, dir),
    opts,
  };
}

/** Gives the config as its files now stand, parsing them again only when they have changed. */
export function watchMasterConfig(dir: string): () => MasterConfig {
  let last: { stamp: string; files: string[]; config: MasterConfig } | undefined;
  return () => {
    const files = configFiles(dir, "master");
    const stamp = stampOf(files);
    if (last?.stamp === stamp) return last.config;
    checkNotEmptied(files);
    const config = loadMasterConfig(dir);
    checkNotEmptied(files, config.root_dir);
    noteFilled(files, config.root_dir);
    // A git checkout removes a file briefly, which would stop the devices of its inventory.
    const gone = last?.files.find((file) => !files.includes(file));
    const dropped = last?.config.ext_pillar.find(
      ({ name }) => !config.ext_pillar.some((each) => each.name === name),
    );
    if (gone === join(dir, "master")) throw new SourceError("it is gone; put it back", gone);
    if (gone && dropped && dropped.kind !== "module")
      throw new SourceError(
        `it is gone, and with it the ${isInventory(dropped) ? "inventory" : "ext_pillar"} ${dropped.name}; put it back, with only a comment in it if that is meant`,
        gone,
      );
    if (gone && (config.git?.gitfs.length ?? 0) < (last?.config.git?.gitfs.length ?? 0))
      throw new SourceError(
        "it is gone, and with it gitfs_remotes; put it back, with only a comment in it if that is meant",
        gone,
      );
    const rulesOf = ({ plan_approvals }: MasterConfig): string =>
      JSON.stringify(plan_approvals.map(({ approvals, directPush }) => [approvals, directPush]));
    if (gone && rulesOf(last!.config) !== rulesOf(config))
      throw new SourceError(
        "it is gone, and with it rules of plan_approvals; put it back, with only a comment in it if that is meant",
        gone,
      );
    last = { stamp, files, config };
    return last.config;
  };
}

export function masterSocket({ root_dir }: { root_dir: string }): string {
  return join(root_dir, "run", "master.sock");
}
