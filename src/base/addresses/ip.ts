// IP addresses and prefixes. The library is lenient, and reads 10.1 as a subnet and 010 as octal, so forms are checked here.
import { isIP, SocketAddress } from "node:net";
import { ip2long, long2ip } from "netmask";
import { bigint2ip6, ip6bigint } from "netmask/dist/netmask6.js";

/** An address as devices print it: IPv6 in lower case and its shortest form, with any zone. Nothing if it is not one. */
export function asIp(text: string): string | undefined {
  const [address = "", zone] = text.split("%");
  if (isIP(address) !== 6) return isIP(text) === 4 ? text : undefined;
  return new SocketAddress({ address, family: "ipv6" }).address + (zone ? `%${zone}` : "");
}

/** An IP address as Python's `ipaddress` reads it: strictly, so `10.1` and `010.0.0.1` are not addresses. */
export class IpAddress {
  private constructor(
    readonly version: 4 | 6,
    readonly value: bigint,
    /** Undefined when none was written. */
    readonly prefix: number | undefined,
    private readonly zone: string,
  ) {}

  /** Reads `address`, `address/length` or, for IPv4, `address/mask`, where the mask may be a wildcard as in an ACL. */
  static parse(text: string, { wildcard = true } = {}): IpAddress | undefined {
    if (text.length > 200) return undefined;
    const slash = text.indexOf("/");
    const written = slash < 0 ? text : text.slice(0, slash);
    const suffix = slash < 0 ? undefined : text.slice(slash + 1);
    const version = isIP(written) as 0 | 4 | 6;
    if (!version) return undefined;
    const prefix = suffix === undefined ? undefined : prefixLength(suffix, version, wildcard);
    if (suffix !== undefined && prefix === undefined) return undefined;
    if (version === 4) return new IpAddress(4, BigInt(ip2long(written)), prefix, "");
    const [host = "", zone = ""] = written.split(/(?=%)/);
    return new IpAddress(6, ip6bigint(host), prefix, zone);
  }

  get bits(): number {
    return this.version === 4 ? 32 : 128;
  }

  /** The prefix length, which is all the bits when none was written. */
  get length(): number {
    return this.prefix ?? this.bits;
  }

  get size(): bigint {
    return 1n << BigInt(this.bits - this.length);
  }

  get network(): bigint {
    return this.value - (this.value % this.size);
  }

  /** Whether the other's own address lies in this network. */
  holds(other: IpAddress): boolean {
    return (
      other.version === this.version && other.value >= this.network && other.value < this.network + this.size
    );
  }

  /** Whether all of the other's network lies in this one. */
  covers(other: IpAddress): boolean {
    return other.length >= this.length && this.holds(other);
  }

  /** Without its host bits: `192.0.2.0/24` for `192.0.2.7/24`. */
  toNetwork(): IpAddress {
    return new IpAddress(this.version, this.network, this.length, "");
  }

  withValue(value: bigint): IpAddress {
    return new IpAddress(this.version, value, undefined, "");
  }

  /** The IPv4 address in the last 32 bits. */
  toVersion4(): IpAddress {
    return new IpAddress(4, this.value & 0xffffffffn, undefined, "");
  }

  toString(prefix = this.prefix): string {
    const host = this.version === 4 ? long2ip(Number(this.value)) : bigint2ip6(this.value) + this.zone;
    return prefix === undefined ? host : `${host}/${prefix}`;
  }
}

function prefixLength(text: string, version: 4 | 6, wildcard: boolean): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= (version === 4 ? 32 : 128) ? Number(text) : undefined;
  if (version === 6 || isIP(text) !== 4) return undefined;
  const bits = ip2long(text).toString(2).padStart(32, "0");
  return (/^(1*)0*$/.exec(bits) ?? (wildcard ? /^(0*)1*$/.exec(bits) : null))?.[1]?.length;
}
