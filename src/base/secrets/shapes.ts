// Secrets that show themselves wherever they stand, on any platform: a hash, a password in a URL, an XML leaf.
import type { SecretSpan } from "./search.ts";

const TAG_END = String.raw`(?:\s[^<>]{0,512})?>`;
/** Between two tags, in a diff too. */
const GAP = String.raw`[\s+-]{0,256}`;

/** Each with a text without which it cannot match. The group is the secret. */
const SHAPES = Object.entries({
  // A device prints a password back hashed, or under a cipher that anyone can undo.
  $: String.raw`(\$(?:\d{1,2}|sha\d{1,3}|1c|2[aby]|[chy])\$[^\s"';<\\]{4,})`,
  " 7 ": String.raw`(?:password|secret|key|key-string|md5) 7 ([\dA-Fa-f]{6,})\b`,
  "://": String.raw`://[^\s/:@]{0,256}:([^\s/]{1,1024})@`,
  "</":
    String.raw`<[\w:.-]{0,64}(?:passw(?:or)?d(?:-hashed|-value)?|passphrase|secret|psk|(?<!hardware-)token|(?<!public-?|host-|ssh-)key(?:-?string|-data|-value)?|` +
    String.raw`community(?:-string|-name|-or-user)?|text-name|binary-name|ascii-text|hexadecimal(?:-string)?)${TAG_END}` +
    String.raw`(?![\s+-]{0,256}<|\{[{%]|(?<=key>)\d{1,4}<|(?<=community>)[\w-]{0,16}:\d|(?:true|false)<)([^<]{1,16384})</`,
  // A policy's community has members, and is no secret.
  "name>":
    String.raw`<(?:community|community-config|trap-group)${TAG_END}${GAP}<name>([^<]{1,256})</name>` +
    String.raw`(?!${GAP}<(?:members|invert-match)\b)`,
  '":': String.raw`(?:assw(?:or)?d|assphrase|ecret|[Ss]hared[_-]?[Kk]ey)[:? ]{0,3}": ?"(?!\{[{%])((?:[^"\\\n]|\\.){1,1024})"`,
  // A command's keyword, as one item of a runner's or a schedule's arguments.
  "answers=": String.raw`(?:assw|assphrase|ecret)[^'"\n]{0,32}['"]: ?['"]?([^'",}\n]{1,1024})`,
  "=": String.raw`(?:passw(?:or)?d|passphrase|secret|api_?key|token)=(?!True|False|None|\.\.\.|["']?\{[{%]|\\(?:[\s"]|$))([^\s&"',;]{1,1024})`,
}).map(([sign, source]) => ({ sign, pattern: new RegExp(source, "dg") }));

const ANY_SIGN = new RegExp(SHAPES.map(({ sign }) => sign.replace("$", "\\$")).join("|"));

export function secretsByShape(text: string): SecretSpan[] {
  if (!ANY_SIGN.test(text)) return [];
  return SHAPES.filter(({ sign }) => text.includes(sign))
    .flatMap(({ pattern }) => [...text.matchAll(pattern)])
    .flatMap((match) => (match.indices?.[1] ? [match.indices[1]] : []));
}
