// Secrets that a line of config gives away by its form, on any platform. None of these matches ordinary prose.
import type { Span } from "./secret-index.ts";

/** Without the quote or comma that closes a message around it. */
const WORD = String.raw`("[^"\n]{1,1024}"|[^\s"]\S{0,1024}(?<!["',;]))`;
/** How the secret is written: `0`, `7`, `encrypted`. */
const KIND = String.raw`(?: (?:\d{1,2}|8a|sha512|encrypted|clear|ascii-text|hexadecimal)(?= \S))?`;
const WORDS = String.raw`(?: \S{1,256}){0,12}?`;
const LINE_START = String.raw`(?<=^[-+!]?[ \t]{1,64}(?:no )?)`;

const FORMS = [
  String.raw`snmp(?:-server)? community(?! ["{]?[{*])${KIND} ${WORD}`,
  String.raw`snmp-server host \S{1,256}(?: (?:vrf \S{1,256}|traps?|informs?|version (?:1|2c|3 \w{1,8})|encrypted|clear)){0,8} ` +
    String.raw`(?!(?:use-vrf|source-interface|filter-vrf|vrf|traps?|informs?|version)\b)${WORD}`,
  String.raw`snmp-server user${WORDS} auth \S{1,16}${KIND} ${WORD}(?: priv(?: (?:aes|3?des)\S{0,8}(?: \d{3})?)?${KIND} ${WORD})?`,
  String.raw`enable (?:secret|password)(?: level \d{1,2})? (?:\d{1,2}|sha512) ${WORD}`,
  String.raw`(?<=^[-+! \t]{0,64}(?:no )?)enable (?:secret|password)(?: level \d{1,2})?${KIND} ${WORD}$`,
  String.raw`username \S{1,256}(?: (?:privilege|role|view|algorithm-type) \S{1,256}){0,4} (?:secret|password)${KIND} ${WORD}`,
  String.raw`neighbor \S{1,256} password${KIND} ${WORD}`,
  String.raw`(?:tacacs|radius)-server${WORDS} key${KIND} ${WORD}`,
  String.raw`(?:message-digest|authentication)-key \d{1,10} [\w-]{0,16}(?:md5|sha|cmac)[\w-]{0,16}${KIND} ${WORD}`,
  String.raw`(?:ospf authentication-key|key-string|crypto isakmp key|wpa-psk ascii)${KIND} ${WORD}`,
  String.raw`pre-shared-key(?: local| remote)?${KIND} (?!address |hostname )${WORD}`,
  String.raw`${LINE_START}(?:password|secret|authentication-key)${KIND} (?!encryption\b)${WORD};?$`,
  String.raw`${LINE_START}key \d ${WORD}$`,
].map((source) => new RegExp(source, "dgm"));

const MAY_HAVE_ONE = /snmp|secret|password|key|psk/;
const PLACEHOLDER = /^"?(?:\*{3}|\{[{%])/;

export function secretsInLines(text: string): Span[] {
  if (!MAY_HAVE_ONE.test(text)) return [];
  return FORMS.flatMap((form) => [...text.matchAll(form)])
    .flatMap((match) => match.indices?.slice(1) ?? [])
    .filter((span) => span !== undefined)
    .filter((span) => !PLACEHOLDER.test(text.slice(...span)))
    .map(([start, end]) => (text[start] === '"' ? [start + 1, end - 1] : [start, end]));
}
