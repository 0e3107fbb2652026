import { isIP } from "node:net";
import { join } from "node:path";
import { filesNamed, notePrivatePaths } from "../settings/private-paths.ts";
import { proxyPkiFolder } from "../settings/proxy.ts";
import type { ProxyConfig } from "../settings/proxy.ts";
import { asksForDryRun } from "../base/dry-run.ts";
import { entries, freeze, isMapping, mapping } from "../base/values/value.ts";
import type { Mapping } from "../base/values/value.ts";
import type { Context } from "../runtime/runtime.ts";
import { addressOf } from "../runtime/endpoint.ts";
import type { Candidate } from "../target/index.ts";
import { asKnown } from "../target/known.ts";
import type { LearnedGrains } from "./grains.ts";

/** All that a context is built from. */
export interface Sources {
  config: ProxyConfig;
  pillar: Mapping;
  /** Set while the minion has no pillar that compiled with its device's grains. */
  pillarError?: string;
  revision?: string;
  usedGrains?: string[];
  /** The pillar used no grain that a device can change. */
  isFixed?: boolean;
  /** Counts the logins whose grains have been read. */
  login?: number;
  /** The `from` of the grains that the pillar was compiled with, while those are all known and still hold. */
  compiledFor?: string;
  stale?: string[];
  secrets?: string[];
  learned: LearnedGrains;
  /** By `grains.setval` and its kin. */
  setGrains?: Mapping;
}

const PROXY_GRAINS = { os: "proxy", os_family: "proxy", kernel: "proxy", osrelease: "proxy" };

export function cacheFolder({ root_dir }: ProxyConfig, id: string): string {
  return join(root_dir, "cache", "proxy", id);
}

export function buildContext(
  id: string,
  { config, pillar, pillarError, learned, setGrains = {} }: Sources,
): Context {
  const block = config.proxy ?? pillar.proxy;
  const proxy = isMapping(block) ? block : {};
  notePrivatePaths(filesNamed(proxy, "."));
  const layers = [
    PROXY_GRAINS,
    addressGrains(proxy),
    learned.device,
    ...Object.values(learned.custom),
    setGrains,
    config.grains,
    { id },
  ];
  const grains = freeze(mapping(new Map([{ id }, ...layers].flatMap(entries))));
  const opts: Mapping = {
    ...config.opts,
    test: asksForDryRun(config.opts, pillar),
    id,
    cachedir: cacheFolder(config, id),
    pki_dir: join(proxyPkiFolder(config), id),
    proxy,
    pillar,
    grains,
    ...(pillarError !== undefined && { pillar_error: pillarError }),
  };
  return Object.freeze({ pillar: freeze(pillar), grains, opts: freeze(opts) });
}

/** The grains that are the same whatever device pillar names, and whatever it answers. */
export function fixedGrains({ config, setGrains = {} }: Sources): string[] {
  return ["id", ...Object.keys(config.grains), ...Object.keys(setGrains)];
}

/** The grains that are known, or nothing if all are. */
export function knownGrains(sources: Sources): string[] | undefined {
  if (knowsGrains(sources)) return undefined;
  const { from, device, custom } = sources.learned;
  const block = sources.config.proxy ?? sources.pillar.proxy;
  const given = from === undefined ? [] : [device, ...Object.values(custom)];
  const known = [addressGrains(isMapping(block) ? block : {}), ...given];
  return [...fixedGrains(sources), ...known.flatMap(Object.keys)];
}

export function knowsGrains({ learned }: Sources): boolean {
  return learned.from !== undefined && !learned.lacking;
}

/** Whether the pillar is the device's own, and not only enough to log in with. */
export function knowsPillar({ revision, isFixed, compiledFor, learned }: Sources): boolean {
  if (revision === undefined) return false;
  return isFixed === true || (compiledFor !== undefined && compiledFor === learned.from);
}

/** The minion as a target sees it. */
export function candidateOf(id: string, sources: Sources, { grains, pillar }: Context): Candidate {
  const known = asKnown(pillar, sources.revision !== undefined, knowsPillar(sources));
  return { id, grains, knownGrains: knownGrains(sources), ...known };
}

/** A subnet target should find the device, where Salt finds the machine that the proxy runs on. */
function addressGrains(proxy: Mapping): Mapping {
  // There the address is the console server's.
  if (proxy.console === true || proxy.console_server) return {};
  const { host } = addressOf(proxy);
  const version = typeof host === "string" ? isIP(host) : 0;
  return version === 0 ? {} : { [`ipv${version}`]: [host] };
}
