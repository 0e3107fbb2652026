// `brine-call --local`: one minion for one call, with this machine's files in place of a master.
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { CommandError, errorOf } from "../base/errors.ts";
import { log, setLogLevel } from "../base/log.ts";
import { createLibrary } from "../builtins.ts";
import { LocalLink } from "../master/local-link.ts";
import { answerLocalCall } from "../minion/local-call.ts";
import type { LocalCall, LocalResult } from "../minion/local-socket.ts";
import { Minion } from "../minion/minion.ts";
import { commonConfig } from "../settings/common.ts";
import { loadMasterConfig } from "../settings/master.ts";
import { loadProxyConfig } from "../settings/proxy.ts";
import type { ProxyConfig } from "../settings/proxy.ts";
import { configFiles, SettingsFiles } from "../settings/read.ts";
import type { CommonFlags } from "./command.ts";
import { surviveStrayErrors } from "./daemon.ts";
import type { StatusLine } from "./output/status-line.ts";

export interface LocalFlags {
  proxyid?: string;
  fileRoot?: string;
  pillarRoot?: string;
  skipGrains?: boolean;
}

/** The master's settings that decide what a pillar or a template gives. */
const FROM_MASTER =
  `file_roots pillar_roots nodegroups renderer jinja_env jinja_sls_env fileserver_followsymlinks
  pillar_merge_lists pillar_includes_override_sls pillar_source_merging_strategy
  gpg_keydir gpg_timeout secrets_dir secrets_env`.split(/\s+/) as (keyof ProxyConfig & string)[];

export async function callLocally(
  request: Omit<LocalCall, "id">,
  flags: LocalFlags & CommonFlags,
  status: StatusLine,
): Promise<LocalResult> {
  const { call } = request;
  // It reads a config that is still Salt's, reports its errors itself, and needs no device.
  const isMigration = call.fun === "migrate.check";
  // It needs only the file roots, for users' platforms.
  const isOffline = call.fun === "netconfig.compare";
  setLogLevel(flags.logLevel ?? (isMigration ? "quiet" : "warning"));
  const hasMaster = configFiles(flags.configDir, "master").length > 0;
  const master = hasMaster && !isMigration ? loadMasterConfig(flags.configDir) : undefined;
  const config = localConfig(flags, master ?? (hasMaster ? saltRoots(flags.configDir) : {}), isMigration);
  for (const warning of isMigration ? [] : config.warnings) log.warning(warning);
  surviveStrayErrors();
  const library = createLibrary(join(config.root_dir, "cache", "code"));
  const link = isOffline
    ? new LocalLink({ ...config, pillar_roots: {} }, library)
    : new LocalLink(config, library, master);
  const minion = await Minion.create(flags.proxyid ?? config.id ?? "local", {
    link,
    library,
    readConfig: () => config,
    lazy: isMigration || isOffline || flags.skipGrains,
  });
  try {
    await minion.settled();
    // A comparison runs in one piece, however long.
    if (isOffline) status.draw();
    const executors = isMigration || isOffline ? { module_executors: [] } : request.executors;
    return await answerLocalCall(minion, { ...request, executors });
  } finally {
    await minion.stop();
  }
}

/** The proxy's config if there is one; what it leaves out comes from the master's, if there is one. */
function localConfig(
  { configDir, proxyid, fileRoot, pillarRoot }: LocalFlags & CommonFlags,
  master: Partial<ProxyConfig>,
  isMigration: boolean,
): ProxyConfig {
  const config = loadProxyConfig(configDir, proxyid, {
    optional: true,
    ...(isMigration && { onFault: () => {} }),
  });
  const explicit = new SettingsFiles(configFiles(configDir, "proxy")).values;
  const changes = {
    ...Object.fromEntries(
      FROM_MASTER.filter((key) => key in master && !(key in explicit)).map((key) => [key, master[key]]),
    ),
    ...(fileRoot && { file_roots: { base: [folder(fileRoot)] } }),
    ...(pillarRoot && { pillar_roots: { base: [folder(pillarRoot)] } }),
    ...(!("root_dir" in explicit) &&
      !isWritable(config.root_dir) && { root_dir: join(homedir(), ".cache", "brine") }),
  };
  // Folders that are given here take the place of gitfs too.
  const { git } = master;
  const hasOwnFiles = fileRoot !== undefined || "file_roots" in explicit;
  return {
    ...config,
    ...changes,
    git: git && hasOwnFiles ? { ...git, backends: ["roots"], gitfs: [] } : git,
    opts: { ...config.opts, ...changes, file_client: "local" },
  };
}

/** Of a Salt master's config, only the roots need to make sense here. */
function saltRoots(dir: string): Partial<ProxyConfig> {
  const settings = new SettingsFiles(configFiles(dir, "master"));
  const { file_roots: files = null, pillar_roots: pillars = null } = settings.values;
  settings.values = { file_roots: files, pillar_roots: pillars };
  const { file_roots, pillar_roots } = commonConfig(settings, dir);
  return { file_roots, pillar_roots };
}

function folder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw new CommandError(`${path} is not a folder.`);
}

function isWritable(path: string): boolean {
  return existsSync(path) ? !errorOf(() => accessSync(path, constants.W_OK)) : isWritable(dirname(path));
}
