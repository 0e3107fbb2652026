import { isIP } from "node:net";

/** An IP address as Python's `ipaddress` reads it: strictly, so `10.1` and `010.0.0.1` are not addresses. */
export class Address {
  private constructor(
    readonly version: 4 | 6,
    readonly value: bigint,
    /** Undefined when none was written. */
    readonly prefix: number | undefined,
    private readonly zone: string,
  ) {}

  /** Reads `address`, `address/length` or, for IPv4, `address/mask`. */
  static parse(text: string): Address | undefined {
    const [written = "", suffix, extra] = text.length > 200 ? [] : text.split("/");
    const [host = "", zone = ""] = written.split(/(?=%)/);
    const version = isIP(written) as 0 | 4 | 6;
    if (!version || extra !== undefined) return undefined;
    const prefix = suffix === undefined ? undefined : prefixLength(suffix, version);
    if (suffix !== undefined && prefix === undefined) return undefined;
    return new Address(version, version === 4 ? valueOf4(host) : valueOf6(host), prefix, zone);
  }

  get bits(): number {
    return this.version === 4 ? 32 : 128;
  }

  get size(): bigint {
    return 1n << BigInt(this.bits - (this.prefix ?? this.bits));
  }

  get network(): bigint {
    return this.value - (this.value % this.size);
  }

  /** Whether the other's own address lies in this network. */
  holds(other: Address): boolean {
    return (
      other.version === this.version && other.value >= this.network && other.value < this.network + this.size
    );
  }

  withValue(value: bigint): Address {
    return new Address(this.version, value, undefined, "");
  }

  /** The IPv4 address in the last 32 bits. */
  toVersion4(): Address {
    return new Address(4, this.value & 0xffffffffn, undefined, "");
  }

  toString(prefix = this.prefix): string {
    const host = this.version === 4 ? text4(Number(this.value)) : text6(this.value) + this.zone;
    return prefix === undefined ? host : `${host}/${prefix}`;
  }
}

function prefixLength(text: string, version: 4 | 6): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= (version === 4 ? 32 : 128) ? Number(text) : undefined;
  if (version === 6 || isIP(text) !== 4) return undefined;
  // A netmask, or failing that a wildcard mask.
  const bits = valueOf4(text).toString(2).padStart(32, "0");
  return (/^(1*)0*$/.exec(bits) ?? /^(0*)1*$/.exec(bits))?.[1]?.length;
}

function valueOf4(text: string): bigint {
  return BigInt(text.split(".").reduce((value, octet) => value * 256 + Number(octet), 0));
}

function valueOf6(text: string): bigint {
  const hexOf = (half: string): string =>
    half
      .split(":")
      .filter(Boolean)
      .map((group) =>
        group.includes(".") ? valueOf4(group).toString(16).padStart(8, "0") : group.padStart(4, "0"),
      )
      .join("");
  const [head = "", tail = ""] = text.split("::").map(hexOf);
  return BigInt(`0x${head.padEnd(32 - tail.length, "0")}${tail}`);
}

function text4(value: number): string {
  return `${value >>> 24}.${(value >>> 16) & 255}.${(value >>> 8) & 255}.${value & 255}`;
}

function text6(value: bigint): string {
  const groups = Array.from({ length: 8 }, (_, at) =>
    ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16),
  );
  let [start, length] = [0, 0];
  for (let at = 0, run = 0; at < 8; at++) {
    run = groups[at] === "0" ? run + 1 : 0;
    if (run > length) [start, length] = [at - run + 1, run];
  }
  if (length < 2) return groups.join(":");
  return `${groups.slice(0, start).join(":")}::${groups.slice(start + length).join(":")}`;
}
