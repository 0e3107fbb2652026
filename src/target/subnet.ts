import { isIP } from "node:net";
import { ip2long, Netmask } from "netmask";
import { CommandError } from "../data/errors.ts";
import { own } from "../data/value.ts";
import type { Matcher } from "./matcher.ts";

/** An address or a subnet, against the `ipv4` or `ipv6` grain. */
export function subnetMatcher(pattern: string): Matcher {
  // The library is lenient: it reads 10.1 as a subnet and 010 as octal. So the form is checked here.
  const [address = "", mask, extra] = pattern.split("/");
  const family = isIP(address);
  const length = family && extra === undefined ? prefixLength(mask, family) : undefined;
  if (length === undefined) {
    throw new CommandError(
      `"${pattern}" is not an address or a subnet; write it like 192.0.2.0/24 or 2001:db8::/32`,
    );
  }
  const subnet = new Netmask(`${address}/${length}`);
  if (subnet.base !== new Netmask(address).base) {
    throw new CommandError(
      `"${pattern}" has host bits set; write ${subnet.base}/${length} for the subnet, or ${address} for the host`,
    );
  }
  const isInside = (item: unknown): boolean => {
    const host = typeof item === "string" ? item.replace(/\/\d+$/, "") : "";
    return isIP(host) === family && subnet.contains(host);
  };
  return { test: ({ grains }) => [own(grains, `ipv${family}`)].flat().some(isInside), usesGrains: true };
}

function prefixLength(mask: string | undefined, family: number): number | undefined {
  const longest = family === 4 ? 32 : 128;
  if (mask === undefined) return longest;
  if (/^\d+$/.test(mask)) return Number(mask) <= longest ? Number(mask) : undefined;
  if (family !== 4 || isIP(mask) !== 4) return undefined;
  // A netmask, or a wildcard mask as in an ACL.
  const bits = ip2long(mask).toString(2).padStart(32, "0");
  return (/^(1*)0*$/.exec(bits) ?? /^(0*)1*$/.exec(bits))?.[1]?.length;
}
