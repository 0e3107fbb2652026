// Compares addresses and interface names however they are written.
import { BlockList, isIP } from "node:net";
import { ArgumentError } from "../../../data/errors.ts";

export interface Network {
  address: string;
  family: "ipv4" | "ipv6";
  length: number;
}

/** As `AA:BB:CC:DD:EE:FF`, or nothing if it is not a MAC address. */
export function macOf(value: unknown): string | undefined {
  if (typeof value !== "string" || isIP(value)) return undefined;
  const parts = value.trim().split(/[-:. ]/);
  const width = 12 / parts.length;
  // Leading zeros are left out only of single bytes, and between Cisco's dots.
  const mayBeShort =
    parts.length === 6 || (parts.length === 3 && value.includes(".") && /[a-f]/i.test(value));
  const digits = parts.map((part) => (mayBeShort && part ? part.padStart(width, "0") : part));
  if (width % 2 !== 0 || !digits.every((part) => part.length === width && /^[\da-f]+$/i.test(part)))
    return undefined;
  return digits
    .join("")
    .toUpperCase()
    .replace(/..(?!$)/g, "$&:");
}

/** An address or a prefix, or nothing if it is neither. */
export function networkOf(value: unknown): Network | undefined {
  const [, address = "", mask] = /^([^/]+)(?:\/(\d+))?$/.exec(String(value)) ?? [];
  const longest = isIP(address) === 4 ? 32 : 128;
  const length = Number(mask ?? longest);
  if (!isIP(address) || length > longest) return undefined;
  return { address, family: longest === 32 ? "ipv4" : "ipv6", length };
}

export function requireMac(text: string): string {
  const mac = macOf(text);
  if (!mac) throw new ArgumentError(`'${text}' is not a MAC address; write it like 00:1c:73:aa:bb:cc`);
  return mac;
}

export function requireNetwork(text: string): Network {
  const network = networkOf(text);
  if (!network)
    throw new ArgumentError(`'${text}' is not an address or a prefix; write it like 192.0.2.0/24`);
  return network;
}

/** Gives a test of whether another network lies within this one. */
export function within({ address, family, length }: Network): (other: Network | undefined) => boolean {
  const block = new BlockList();
  block.addSubnet(address, length, family);
  return (other) => other?.family === family && other.length >= length && block.check(other.address, family);
}

/** Gi0/1 is GigabitEthernet0/1: one table of a device shortens what another spells out. */
export function sameInterface(one: unknown, other: string): boolean {
  const split = (name: string): string[] => /^([a-z-]*)\s*(.*)$/s.exec(name.toLowerCase())?.slice(1) ?? [];
  if (typeof one !== "string") return false;
  const [[kind = "", number], [otherKind = "", otherNumber]] = [split(one), split(other)];
  if (number !== otherNumber) return false;
  if (kind === otherKind) return true;
  const [short = "", long = ""] = [kind, otherKind].sort((a, b) => a.length - b.length);
  // On Cisco's devices Tw is TwoGigabitEthernet, and TwentyFiveGigE is Twe.
  if (short === "tw" && long.startsWith("twe")) return false;
  return Boolean(number) && short.length >= 2 && long.startsWith(short);
}
