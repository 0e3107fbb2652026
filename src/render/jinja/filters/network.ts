import { randomBytes } from "node:crypto";
import { IpAddress } from "../../../base/addresses/ip.ts";
import { asMac } from "../../../base/addresses/mac.ts";
import { integer } from "../../../base/values/value.ts";
import { table } from "../builtin.ts";
import type { Implementation } from "../builtin.ts";
import { TemplateError } from "../errors.ts";
import { checkCount, work } from "../limits.ts";
import { asText, itemsOf, truthy } from "../values/convert.ts";
import { str } from "../values/print.ts";
import { Dict, isTuple } from "../values/types.ts";
import type { Val } from "../values/types.ts";
import { addressQuery } from "./address-queries.ts";

type Check = (address: IpAddress) => boolean;

function inside(networks: string): Check {
  const blocks = networks.split(" ").map((network) => IpAddress.parse(network));
  return (address) => blocks.some((block) => block?.holds(address));
}

/** IANA's special-purpose blocks that are not globally reachable, which is what Python calls private. */
const inSpecialBlock = inside(
  "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 " +
    "198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
    "::/127 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10",
);
const isReachableAnyway = inside(
  "192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28",
);
const isMapped = inside("::ffff:0:0/96");
const isAssigned6 = inside("2000::/3 fc00::/7 fe80::/9 ff00::/8");
const isReserved4 = inside("240.0.0.0/4");

function isPrivate(address: IpAddress): boolean {
  const own = isMapped(address) ? address.toVersion4() : address;
  return inSpecialBlock(own) && !isReachableAnyway(own);
}

const OPTIONS: readonly [RegExp, Check][] = [
  [/^private$/, isPrivate],
  [/^(public|global)$/, (address) => !isPrivate(address)],
  [/^(link[-_]?local|ll)$/, inside("169.254.0.0/16 fe80::/10")],
  [/^(site[-_]local|sl)$/, inside("fec0::/10")],
  [/^(loopback|lo)$/, inside("127.0.0.0/8 ::1")],
  [/^multicast$/, inside("224.0.0.0/4 ff00::/8")],
  [/^unspecified$/, inside("0.0.0.0 ::")],
  [/^reserved$/, (address) => (address.version === 4 ? isReserved4(address) : !isAssigned6(address))],
];

function checksOf(options: Val): Check[] {
  return (truthy(options) ? asText(options).split(",") : []).map((option) => {
    const name = option.trim();
    const check = OPTIONS.find(([pattern]) => pattern.test(name))?.[1];
    if (check) return check;
    throw new TemplateError(
      `the option ${/^[a-z_/-]{1,20}$/.test(name) ? `'${name}'` : "given"} is not one of private, public, global, ` +
        "link_local, site_local, loopback, multicast, unspecified and reserved. A query, such as 'netmask', goes alone to ipaddr, ipv4 or ipv6",
    );
  });
}

function isList(value: Val): boolean {
  return Array.isArray(value) || isTuple(value);
}

/** The address that a value is, if it has that version. */
function addressOf(value: Val, version: Val): IpAddress | undefined {
  work(8);
  const address = typeof value === "string" ? IpAddress.parse(value) : undefined;
  return version === null || address?.version === version ? address : undefined;
}

/** The values that are addresses of that version and pass the options. As in Salt, IPv4 comes first. */
function addressesIn(values: readonly Val[], options: Val = null, version: Val = null): IpAddress[] {
  if (version !== null && version !== 4 && version !== 6)
    throw new TemplateError("the version must be 4 or 6");
  const checks = checksOf(options);
  return values
    .map((value) => addressOf(value, version))
    .filter((address): address is IpAddress => !!address && checks.every((check) => check(address)))
    .sort((a, b) => a.version - b.version);
}

function addressFilter(version: Val): Implementation {
  return (value, options) => {
    const values = isList(value) ? itemsOf(value) : [value];
    const query =
      typeof options === "string" || typeof options === "number" ? addressQuery(String(options)) : undefined;
    // Unlike conditions, a query keeps the order of a list.
    const kept = query
      ? values
          .map((each) => addressOf(each, version))
          .map((address) => address && query(address))
          .filter((answer) => answer !== undefined)
      : addressesIn(values, options, version).map(String);
    return isList(value) ? kept : (kept[0] ?? (options === "bool" ? false : null));
  };
}

function addressMapper(describe: (address: IpAddress) => Val): Implementation {
  return (value, options, version) => {
    const results = addressesIn(isList(value) ? itemsOf(value) : [value], options, version).map(describe);
    return isList(value) && results.length ? results : (results[0] ?? null);
  };
}

function hostsOf(address: IpAddress): string[] {
  const { size, network, version } = address;
  checkCount(Number(size));
  work(Number(size));
  // Point-to-point and single-host networks have no reserved addresses; IPv6 has no broadcast.
  const [first, end] = size <= 2n ? [0n, size] : [1n, version === 4 ? size - 1n : size];
  return Array.from({ length: Number(end - first) }, (_, at) =>
    String(address.withValue(network + first + BigInt(at))),
  );
}

function filterByNetworks(values: Val, networks: Val): Val {
  if (networks === null) return values;
  const blocks = itemsOf(networks).map((text) => {
    const block = IpAddress.parse(asText(text));
    if (!block || block.value !== block.network)
      throw new TemplateError("a network is not valid, or has host bits set");
    return block;
  });
  const matching = (list: Val): Val[] =>
    itemsOf(list).flatMap((text) => {
      const address = IpAddress.parse(asText(text));
      if (!address || address.prefix !== undefined)
        throw new TemplateError("an item is not a plain IP address");
      work(blocks.length);
      return blocks.filter((block) => block.holds(address)).map(() => text);
    });
  return values instanceof Dict
    ? Dict.of(values.pairs().map(([name, list]) => [name, matching(list)]))
    : matching(values);
}

function bracket(value: Val): Val {
  const [address] = addressesIn([value], null, 6);
  if (address?.prefix !== undefined)
    throw new TemplateError("an address with a prefix length cannot be put in brackets");
  return address ? `[${address}]` : value;
}

function macBytes(value: Val): Uint8Array {
  const mac = asMac(asText(value));
  if (!mac) throw new TemplateError("the text is not a MAC address");
  return Buffer.from(mac.replaceAll(":", ""), "hex");
}

export const NETWORK_FILTERS = table("filter", {
  "is_ip(options?)": (value, options) => addressesIn([value], options).length > 0,
  "is_ipv4(options?)": (value, options) => addressesIn([value], options, 4).length > 0,
  "is_ipv6(options?)": (value, options) => addressesIn([value], options, 6).length > 0,
  "ipaddr(options?)": addressFilter(null),
  "ipv4(options?)": addressFilter(4),
  "ipv6(options?)": addressFilter(6),
  "ip_host(options?, version?)": addressMapper((address) => address.toString(address.length)),
  "network_hosts(options?, version?)": addressMapper(hostsOf),
  "network_size(options?, version?)": addressMapper((address) => integer(address.size)),
  "filter_by_networks(networks)": filterByNetworks,
  ipwrap: (value) => (isList(value) ? itemsOf(value).map(bracket) : bracket(value)),
  gen_mac: (prefix) => str(prefix) + randomBytes(3).toString("hex").toUpperCase().replace(/../g, ":$&"),
  mac_str_to_bytes: macBytes,
});
