// Which keys hold secrets, going by their names.
import type { Scalar, Value } from "./value.ts";

/**
 * What a key says of the data under it. `secret`: text there is one, and in a list too. `vault`: all text is, at any
 * depth. `near`: a bare `key` or `community` further down is one, as it is not under `bgp`.
 */
export type Standing = "open" | "near" | "secret" | "vault";

const SECRET =
  /(?:passw(?:or)?d|passphrase|secret|^enable|(?:^|_)(?:pass|pwd?|token|psk|key_string)|(?:^|_)(?:snmp|ro|rw)_community|community_string|(?:^|_)(?:api|auth|authentication|priv|private|shared|preshared|secret|md5|tacacs|radius)_?key)(?:_hash|_?\d+)?$/;
const VAULT = /(?:^|_)(?:passwords|secrets|tokens)$/;
const NEAR = /snmp|tacacs|radius/;
const SECRET_IF_NEAR = /^(?:key|community|communities)$/;
const SECRET_IN_SECRET = /^(?:key|value|hash|text)$/;
const LONGEST_KEY = 100;

const standings = new Map<string, Standing>();

export function standingOf(key: Scalar, above: Standing): Standing {
  if (above === "vault") return above;
  if (typeof key !== "string") return above === "near" ? above : "open";
  const own = standings.get(key) ?? judge(key);
  if (own !== "open" || above === "open") return own;
  if ((above === "near" ? SECRET_IF_NEAR : SECRET_IN_SECRET).test(key)) return "secret";
  return above === "near" ? above : "open";
}

/** Whether a key, or a path such as `proxy:passwd`, is named like one that holds a secret. */
export function isSecretKey(path: string): boolean {
  return holdsSecrets(path.split(":").reduce<Standing>((above, key) => standingOf(key, above), "open"));
}

export function holdsSecrets(standing: Standing): boolean {
  return standing === "secret" || standing === "vault";
}

/** `pass: 12` is a count, and `enable: "yes"` a switch, far more often than a password. */
export function canBeSecret(key: Scalar, value: Value): value is string | number | bigint {
  if (key === "enable" && String(value).length < 6) return false;
  if (typeof value === "string") return value !== "";
  return (typeof value === "number" || typeof value === "bigint") && key !== "pass";
}

function judge(key: string): Standing {
  const name = key
    .slice(-LONGEST_KEY)
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[-.: ]/g, "_")
    .toLowerCase();
  const standing = SECRET.test(name)
    ? "secret"
    : VAULT.test(name)
      ? "vault"
      : NEAR.test(name)
        ? "near"
        : "open";
  if (standings.size >= 10_000) standings.clear();
  if (key.length <= LONGEST_KEY) standings.set(key, standing);
  return standing;
}
