// Every built-in module, by kind and name. A test checks that no file is left out.
import * as config from "../../modules/config.ts";
import * as cp from "../../modules/cp.ts";
import * as defaults from "../../modules/defaults.ts";
import * as grains from "../../modules/grains.ts";
import * as log from "../../modules/log.ts";
import * as match from "../../modules/match.ts";
import * as napalm from "../../modules/napalm.ts";
import * as net from "../../modules/net.ts";
import * as netmiko from "../../modules/netmiko.ts";
import * as pillar from "../../modules/pillar.ts";
import * as proxy from "../../modules/proxy.ts";
import * as saltutil from "../../modules/saltutil.ts";
import * as slsutil from "../../modules/slsutil.ts";
import * as sys from "../../modules/sys.ts";
import * as test from "../../modules/test.ts";
import * as cli from "../../proxies/cli.ts";
import * as deltaproxy from "../../proxies/deltaproxy.ts";
import * as dummy from "../../proxies/dummy.ts";
import type { Exports } from "./generation.ts";
import type { CodeKind } from "./kinds.ts";

export const BUILT_IN: Partial<Record<CodeKind, Record<string, Exports>>> = {
  modules: {
    config,
    cp,
    defaults,
    grains,
    log,
    match,
    napalm,
    net,
    netmiko,
    pillar,
    proxy,
    saltutil,
    slsutil,
    sys,
    test,
  },
  proxy: { cli, deltaproxy, dummy },
};
