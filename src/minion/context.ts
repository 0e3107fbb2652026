import { isIP } from "node:net";
import { join } from "node:path";
import { proxyPkiFolder } from "../config/proxy.ts";
import type { ProxyConfig } from "../config/proxy.ts";
import { merge } from "../data/merge.ts";
import { freeze, isMapping } from "../data/value.ts";
import type { Mapping } from "../data/value.ts";
import type { Context } from "../loader/runtime.ts";
import { addressOf } from "../loader/endpoint.ts";
import type { LearnedGrains } from "./grains.ts";

/** All that a context is derived from. */
export interface Sources {
  config: ProxyConfig;
  pillar: Mapping;
  /** Set while the minion has never had a pillar that compiled. */
  pillarError?: string;
  revision?: string;
  stale?: string[];
  secrets?: string[];
  stateOpts?: Mapping;
  learned: LearnedGrains;
}

const PROXY_GRAINS = { os: "proxy", os_family: "proxy", kernel: "proxy", osrelease: "proxy" };

export function cacheFolder({ root_dir }: ProxyConfig, id: string): string {
  return join(root_dir, "cache", "proxy", id);
}

/** Apart from the cache, which may be cleared: nothing else holds what an operator has edited. */
export function editsFolder({ root_dir }: ProxyConfig, id: string): string {
  return join(root_dir, "edits", id);
}

export function buildContext(
  id: string,
  { config, pillar, pillarError, learned, stateOpts }: Sources,
): Context {
  const block = config.proxy ?? pillar.proxy;
  const proxy = isMapping(block) ? block : {};
  const layers = [
    PROXY_GRAINS,
    addressGrains(proxy),
    learned.device,
    ...Object.values(learned.custom),
    config.grains,
    { id },
  ];
  const grains = freeze(
    layers.reduce<Mapping>((all, layer) => merge(all, layer, { strategy: "overwrite" }), { id }),
  );
  const opts: Mapping = {
    ...config.opts,
    ...stateOpts,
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

/** A subnet target should find the device, where Salt finds the machine that the proxy runs on. */
function addressGrains(proxy: Mapping): Mapping {
  const { host } = addressOf(proxy);
  const version = typeof host === "string" ? isIP(host) : 0;
  return version === 0 ? {} : { [`ipv${version}`]: [host] };
}
