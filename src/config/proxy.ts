import { basename, join } from "node:path";
import type { ParameterValues } from "../loader/parameters.ts";
import { checkKeys, COMMON_SETTINGS, commonConfig, optsOf } from "./common.ts";
import type { CommonConfig } from "./common.ts";
import { configFiles, dropIns, existing, noConfig, Settings, stampOf, unreadDropIns } from "./read.ts";

const PROXY_SETTINGS = {
  id: "text?",
  master: { type: "text", default: "127.0.0.1" },
  master_port: { type: "integer", default: 4506, min: 1, max: 65535 },
  master_finger: "text?",
  transport: { type: "text", default: "tls", choices: ["tls"] },
  saltenv: "text?",
  pillarenv: "text?",
  grains: { type: "mapping", default: {} },
  proxy: "mapping?",
  test: { type: "boolean", default: false },
  failhard: { type: "boolean", default: false },
  state_top: { type: "text", default: "top.sls" },
  state_auto_order: { type: "boolean", default: true },
  state_queue: { type: "boolean", default: false },
  module_executors: "names?",
  executor_opts: "mapping?",
  schedule: "mapping?",
  beacons: "mapping?",
  mine_functions: "mapping?",
  mine_enabled: "boolean?",
  mine_interval: "number?",
  grains_refresh_every: "number?",
  pillar_raise_on_missing: { type: "boolean", default: false },
  proxy_keep_alive: { type: "boolean", default: true },
  proxy_keep_alive_interval: { type: "number", default: 1, min: 0.001 },
  proxy_retry_max_seconds: { type: "number", default: 120, min: 0.1 },
} as const;

export type ProxyConfig = CommonConfig & ParameterValues<typeof PROXY_SETTINGS>;

const REFUSED =
  `startup_states engines ext_pillar disable_modules whitelist_modules module_dirs minion_blackout
  proxy_merge_pillar_in_opts verify_master_pubkey_sign file_client return
  state_aggregate state_events disabled_requisites global_state_conditions top_file_merging_strategy env_order
  default_top state_top_saltenv lock_saltenv`.split(/\s+/);

const INERT = `multiprocessing metaproxy proxy_always_alive proxy_merge_grains_in_module grains_cache
  master_type acceptance_wait_time auth_timeout auth_tries master_tries master_alive_interval random_reauth_delay
  recon_default recon_max recon_randomize tcp_keepalive ping_interval append_minionid_config_dirs`.split(
  /\s+/,
);

/** `proxy`, `proxy.d/*.conf`, the static `grains` file, then one minion's own `proxy.d/ID/*.conf`. */
function filesOf(dir: string, id?: string): string[] {
  const own = id === undefined ? [] : dropIns(join(dir, "proxy.d", id));
  return [...configFiles(dir, "proxy"), ...existing(join(dir, "grains")), ...own];
}

export function hasProxyConfig(dir: string): boolean {
  return configFiles(dir, "proxy").length > 0;
}

export function loadProxyConfig(dir: string, id?: string, { optional = false } = {}): ProxyConfig {
  if (!optional && !hasProxyConfig(dir)) throw noConfig(dir, "proxy");
  const settings = new Settings(filesOf(dir, id), (file) =>
    basename(file) === "grains" ? "grains" : undefined,
  );
  settings.warnings.push(...unreadDropIns(dir, "proxy"));
  const known = Object.keys({ ...COMMON_SETTINGS, ...PROXY_SETTINGS });
  checkKeys(settings, { known, refused: REFUSED, inert: INERT, ownKeys: true });
  if (settings.values.transport === "zeromq") {
    throw settings.fault(
      "transport",
      "the transport 'zeromq' is not supported; use tls, with a Brine master",
    );
  }
  const typed = { ...commonConfig(settings, dir), ...settings.typed(PROXY_SETTINGS) };
  return { ...typed, opts: optsOf(settings, typed) };
}

/** Gives a minion's config as its files now stand. Minions with no files of their own share one object. */
export function watchProxyConfig(dir: string, options?: { optional: boolean }): (id: string) => ProxyConfig {
  const known = new Map<string, { stamp: string; config: ProxyConfig }>();
  return (id) => {
    const files = filesOf(dir, id);
    const [key, stamp] = [files.join("\0"), stampOf(files)];
    let entry = known.get(key);
    if (entry?.stamp !== stamp)
      known.set(key, (entry = { stamp, config: loadProxyConfig(dir, id, options) }));
    return entry.config;
  };
}

export function proxySocketFolder({ root_dir }: { root_dir: string }): string {
  return join(root_dir, "run", "proxy");
}

export function proxyPkiFolder({ root_dir }: { root_dir: string }): string {
  return join(root_dir, "pki", "proxy");
}
