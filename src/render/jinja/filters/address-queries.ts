// The queries that Ansible documents for `ipaddr`. Each gives a fact about an address, or nothing if it has no such fact.
import { IpAddress } from "../../../base/addresses/ip.ts";
import { integer } from "../../../base/values/value.ts";
import type { Val } from "../values/types.ts";

export type AddressQuery = (address: IpAddress) => Val | undefined;

const at = (ip: IpAddress, value: bigint): string => String(ip.withValue(value));
const last = (ip: IpAddress): bigint => ip.network + ip.size - 1n;
const host = (ip: IpAddress): string => at(ip, ip.value);
const network = (ip: IpAddress): string => at(ip, ip.network);
const withPrefix = (ip: IpAddress): string => ip.toString(ip.length);
const wildcard = (ip: IpAddress): string => at(ip, ip.size - 1n);
const netmask = (ip: IpAddress): string => at(ip, (1n << BigInt(ip.bits)) - ip.size);
const isHost = (ip: IpAddress): boolean => ip.size <= 2n || ip.value !== ip.network;

/** Both addresses of a point-to-point network are usable. */
function usable(ip: IpAddress): [bigint, bigint] {
  return ip.size === 2n ? [ip.network, last(ip)] : [ip.network + 1n, last(ip) - 1n];
}

function ifUsable(ip: IpAddress, value: bigint): string | undefined {
  const [first, end] = usable(ip);
  return value >= first && value <= end ? at(ip, value) : undefined;
}

function reverseName({ version, value }: IpAddress): string {
  const digits = value.toString(16).padStart(version === 4 ? 8 : 32, "0");
  const labels = version === 4 ? [...Buffer.from(digits, "hex")] : [...digits];
  return `${labels.reverse().join(".")}.${version === 4 ? "in-addr" : "ip6"}.arpa.`;
}

const QUERIES: Record<string, AddressQuery> = {
  "address ip": (ip) => (isHost(ip) || ip.version === 6 ? host(ip) : undefined),
  "host ip/prefix": (ip) => (isHost(ip) ? withPrefix(ip) : undefined),
  "address/prefix host/prefix": (ip) =>
    ip.size <= 2n || ifUsable(ip, ip.value) ? withPrefix(ip) : undefined,
  ip_netmask: (ip) => (isHost(ip) ? `${host(ip)} ${netmask(ip)}` : undefined),
  cidr: withPrefix,
  prefix: (ip) => ip.length,
  netmask,
  "hostmask wildcard": wildcard,
  "network network_id": network,
  "subnet network/prefix": (ip) => String(ip.toNetwork()),
  net: (ip) => (ip.size > 1n && ip.value === ip.network ? withPrefix(ip) : undefined),
  network_netmask: (ip) => `${network(ip)} ${netmask(ip)}`,
  network_wildcard: (ip) => `${network(ip)} ${wildcard(ip)}`,
  broadcast: (ip) => (ip.size > 2n ? at(ip, last(ip)) : undefined),
  size: (ip) => integer(ip.size),
  size_usable: (ip) => integer(ip.size === 2n ? 2n : ip.size === 1n ? 0n : ip.size - 2n),
  first_usable: (ip) => ifUsable(ip, usable(ip)[0]),
  last_usable: (ip) => ifUsable(ip, usable(ip)[1]),
  next_usable: (ip) => ifUsable(ip, ip.value + 1n),
  previous_usable: (ip) => ifUsable(ip, ip.value - 1n),
  range_usable: (ip) => (ip.size > 1n ? `${at(ip, usable(ip)[0])}-${at(ip, usable(ip)[1])}` : undefined),
  peer: (ip) => (ip.size <= 4n ? ifUsable(ip, ip.value ^ (ip.size - 1n)) : undefined),
  int: (ip) => (ip.prefix === undefined ? integer(ip.value) : `${ip.value}/${ip.prefix}`),
  revdns: reverseName,
  type: (ip) => (ip.size > 1n && ip.value === ip.network ? "network" : "address"),
  version: (ip) => ip.version,
  wrap: (ip) => (ip.version === 4 ? String(ip) : String(ip).replace(/^[^/]+/, "[$&]")),
  bool: () => true,
};

const BY_NAME = new Map(
  Object.entries(QUERIES).flatMap(([names, query]) => names.split(" ").map((name) => [name, query] as const)),
);

/** A query by its name; a number, for the address at that place in the network; or a network, for what lies in it. */
export function addressQuery(text: string): AddressQuery | undefined {
  if (/^-?\d+$/.test(text))
    return (ip) => {
      const place = BigInt(text) + (BigInt(text) < 0n ? ip.size : 0n);
      return place >= 0n && place < ip.size
        ? ip.withValue(ip.network + place).toString(ip.prefix)
        : undefined;
    };
  if (BY_NAME.has(text)) return BY_NAME.get(text);
  const block = IpAddress.parse(text);
  return block && ((ip) => (block.covers(ip) ? String(ip) : undefined));
}
