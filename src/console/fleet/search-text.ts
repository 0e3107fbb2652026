// What the text in the search box means.
import { asMac, macPart } from "../../base/addresses/mac.ts";
import type { MatchOptions } from "../../client/types.ts";

type TargetType = NonNullable<MatchOptions["tgt_type"]>;

export interface SearchReading {
  /** How it was read, to follow "Read as". */
  as: string;
  /** Words to find in the rows. */
  words?: string;
  /** For the master to match. */
  target?: { tgt: string; tgt_type: TargetType };
  /** To look up in the mine. */
  address?: string;
}

const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
const IPV4_NETWORK = new RegExp(String.raw`^${IPV4}(?:/\d+|[/ ]${IPV4})?$`);
const IPV6_NETWORK = /^(?=.*::|(?:.*:){7})[\da-f:.]+(?:\/\d+)?$/i;
/** Three bytes or more. Fewer may as well be a part of a name. */
const MAC_PART = /^(?:[\da-f]{2}(?:[:-][\da-f]{2}){2,4}|[\da-f]{4}\.[\da-f]{2,4})$/i;

export function readSearch(typed: string): SearchReading | undefined {
  const text = typed.trim().replace(/\s+/g, " ");
  if (text === "") return undefined;
  if (text.startsWith('"')) return { as: "text", words: text.replaceAll('"', "") };
  if (IPV4_NETWORK.test(text) || IPV6_NETWORK.test(text)) {
    const address = text.replace(" ", "/");
    const as = address.includes("/") ? "a prefix" : "an address";
    return { as, address, target: { tgt: address, tgt_type: "ipcidr" } };
  }
  // A version such as 17.3.4a would pass for a MAC address without its zeros, and a serial number may for a whole one.
  const mac = /^\w{1,3}\./.test(text) ? undefined : asMac(text);
  if (mac) return { as: "a MAC address", address: mac, words: text };
  if (MAC_PART.test(text) && macPart(text))
    return { as: "a part of a MAC address", address: text, words: text };
  const target = (as: string, tgt_type: TargetType, tgt = text): SearchReading => ({
    as,
    target: { tgt, tgt_type },
  });
  if (/^N@\S+$/.test(text)) return target("a node group", "nodegroup", text.slice(2));
  if (/(?:^| )[A-Z]\W?@|^not | (?:and|or) /.test(text)) return target("a compound target", "compound");
  if (/^[^ ,]+(?: ?, ?[^ ,]*)+$/.test(text))
    return target("a list of names", "list", text.split(/[ ,]+/).filter(Boolean).join(","));
  if (/[*?[]/.test(text))
    return text.includes(" ") ? target("a compound target", "compound") : target("a glob of names", "glob");
  return { as: "text", words: text };
}
