// What running a function may do. Whatever is not known to only read counts as writing.
import type { FunctionEffect } from "../client/results/functions.ts";
import type { Signature } from "./signature.ts";

/**
 * Built-ins by module, and by whole name, so that a new function counts as writing until it is listed or declared.
 * No function that types the caller's command, renders a template or can write a file on the proxy's machine belongs here.
 */
const READS = namesIn({
  beacons: "list list_available",
  bgp: "config neighbors summary",
  cmd: "which",
  config: "get merge option",
  cp: "envs get_file_str hash_file list_master list_master_dirs list_states stat_file",
  defaults: "deepcopy merge update",
  dnsutil: "A AAAA",
  file: "directory_exists file_exists get_mode is_link read readlink stats",
  grains: "equals filter_by get has_value item items ls",
  iosconfig: "clean diff_text diff_tree merge_diff merge_text merge_tree tree",
  match: "compound filter_by glob grain grain_pcre ipcidr list pcre pillar pillar_pcre search_by",
  migrate: "check",
  mine: "get",
  napalm: `alive config_diff_text config_diff_tree config_filter_lines config_find_lines config_lines_w_child
    config_lines_wo_child config_merge_diff config_merge_text config_merge_tree config_tree`,
  napalm_formula: "container_path defaults dictupdate render_field render_fields setval traverse",
  net: `arp cdp compare_config config config_changed connected environment facts firewall_policies interfaces
    interfaces_counters ipaddrs ipv6_neighbors last_change lldp mac network_instances optics ping traceroute vlans`,
  netaddress: "cidr_broadcast cidr_netmask list_cidr_ips list_cidr_ips_ipv6",
  netconf: "capabilities get get_config",
  netconfig: "compare",
  npm: "list",
  ntp: "peers servers stats",
  pillar: "data filter_by get item items keys ls raw",
  pkg: "list_pkgs version",
  probes: "config results",
  proxy: "processes status",
  route: "show",
  saltutil: "find_job is_running running",
  schedule: "explain is_enabled list show_next_fire_time",
  service: "available disabled enabled get_all missing offline status",
  slsutil: "file_exists merge merge_all update",
  snmp: "config get walk",
  state: "running",
  sys: "argspec doc list_functions list_modules list_state_functions list_state_modules signatures state_doc",
  test: `arg arg_clean arg_type echo exception false get_opts kwarg outputter ping raise_exception rand_sleep retcode
    sleep true version`,
  textfsm: "extract index",
  transactional_update: "in_transaction pending_transaction",
  users: "config",
});

/**
 * A parameter `test` is not enough. With it, a vendor's `cli` still types any command that is not known to be a change, and
 * the functions that send any RPC still lock, edit or discard the candidate.
 */
const DRY_RUNS = namesIn({
  beacons: "add delete disable disable_beacon enable enable_beacon modify reset save",
  event: "fire fire_master send",
  grains: "append delkey delval remove set setval setvals",
  http: "query",
  napalm: "netmiko_config pyeapi_config",
  net: `accept_change backup blockreplace cancel_commit commit confirm_commit copy_image discard_config load_config
    load_template patch reboot replace_pattern restore rollback`,
  netmiko: "send_config",
  npm: "install uninstall",
  ntp: "delete_peers delete_servers set_peers set_servers",
  probes: "delete_probes schedule_probes set_probes",
  schedule: "add delete disable disable_job enable enable_job modify purge revert save",
  snmp: "remove_config update_config",
  state: "apply highstate show_sls single sls sls_id",
  users: "delete_users set_users",
});

/** Vendors' modules are not listed here, and declare theirs as a user's do. */
export function builtInEffect(name: string, signature: Signature | undefined): FunctionEffect {
  return READS.has(name) ? "reads" : DRY_RUNS.has(name) ? "dry_run" : declaredEffect(signature);
}

/** A user's function is taken at its word, and only at its word. */
export function declaredEffect(signature: Signature | undefined): FunctionEffect {
  if (!signature?.writes) return signature?.readOnly === true ? "reads" : "writes";
  const hasTest = signature.parameters.some(
    ({ name, type, takes }) => name === "test" && type === "boolean" && takes === "one",
  );
  return hasTest ? "dry_run" : "writes";
}

function namesIn(modules: Record<string, string>): Set<string> {
  return new Set(
    Object.entries(modules).flatMap(([module, names]) =>
      names.split(/\s+/).map((name) => `${module}.${name}`),
    ),
  );
}
