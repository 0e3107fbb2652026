// Which keys hold secrets, going by their names.
import { isMapping } from "../values/value.ts";
import type { Scalar, Value } from "../values/value.ts";

/**
 * What a key says of the data under it.
 * - `secret`: its text is a secret, in a list too.
 * - `vault`: all text is, at any depth.
 * - `near`: a bare `key` or `community` further down is a secret, as under `snmp` but not under `bgp`.
 * - `answers`: its keys are a device's questions.
 * - `headers`: its keys are the names of HTTP headers.
 * - `unsure`: its text may be a secret, so it is masked there, but not searched for elsewhere.
 */
export type Sensitivity = "open" | "near" | "secret" | "vault" | "answers" | "headers" | "unsure";

const SECRET =
  /(?:passw(?:or)?d|passphrase|secret|bindpw|^enable(?:pwd)?|(?:^|_)(?:pass|pwd?|token|psk|key_string)|(?:^|_)(?:snmp|ro|rw)_communit(?:y|ies)|(?:^|_)snmp_r[ow]|community_string|(?:^|_)(?:api|auth|authentication|priv|private|shared|preshared|secret|md5|tacacs|radius|ntp|ospf|bgp|isis)_?key)(?:_hash|_?\d+)?$/;
const VAULT = /(?:^|_)(?:passwords|secrets|tokens)$/;
const NEAR = /snmp|tacacs|radius|(?:^|_)ntp|^proxy$/;
const SECRET_IF_NEAR = /^(?:key|community|communities)$/;
const SECRET_IN_SECRET = /^(?:key|value|hash|text|string|community)$/;
const ASKS_FOR_SECRET = /assw|assphrase|ecret|ommunity|\b(?:pass|pwd?|pin|otp)\b|key|token|code/i;
/** A pattern such as `:` may stand for any question, so an answer shows only where it plainly is no secret. */
const ASKS_FOR_NO_SECRET = /ile ?name|estination|ource|ddress|\bhost|ser ?name/i;
const SECRET_HEADER = /auth|cookie|token|key|secret|pass|session|signature/i;
const COMMUNITIES = new Set<Scalar>(["community", "communities", "snmp_community", "snmp_communities"]);
const LONGEST_KEY = 100;

const cache = new Map<string, Sensitivity>();

export function sensitivityOf(key: Scalar, above: Sensitivity): Sensitivity {
  if (above === "vault") return above;
  if (above === "answers") {
    const question = String(key).slice(-LONGEST_KEY);
    return ASKS_FOR_SECRET.test(question) ? "secret" : ASKS_FOR_NO_SECRET.test(question) ? "open" : "unsure";
  }
  if (key === "answers") return key;
  if (above === "headers") return SECRET_HEADER.test(String(key).slice(-LONGEST_KEY)) ? "secret" : "open";
  if (key === "header_dict") return "headers";
  if (key === "header_list") return "unsure";
  if (typeof key !== "string") return above === "near" ? above : "open";
  const own = cache.get(key) ?? classify(key);
  if (own !== "open" || above === "open") return own;
  if ((above === "near" ? SECRET_IF_NEAR : SECRET_IN_SECRET).test(key)) return "secret";
  return above === "near" ? above : "open";
}

/** The answers to a device's questions are a mapping, so a list under `answers` is something else. */
export function inList(sensitivity: Sensitivity): Sensitivity {
  return sensitivity === "answers" ? "open" : sensitivity;
}

/** Whether a key, or a path such as `proxy:passwd`, is named like one that holds a secret. */
export function isSecretKey(path: string): boolean {
  return holdsSecrets(path.split(":").reduce<Sensitivity>((above, key) => sensitivityOf(key, above), "open"));
}

export function holdsSecrets(sensitivity: Sensitivity): boolean {
  return sensitivity === "secret" || sensitivity === "vault";
}

/** Whether a value is hidden for its place alone. */
export function isHidden(key: Scalar, value: Value, sensitivity: Sensitivity): boolean {
  // Answers that could not be read as a mapping may still hold a password.
  if (sensitivity === "answers") return typeof value === "string" && value.includes("{");
  if (sensitivity === "unsure") return canBeSecret(key, value) && !/^(?:y|n|yes|no)$/i.test(String(value));
  return holdsSecrets(sensitivity) && canBeSecret(key, value);
}

/** SNMP's communities are listed by name, as in `community: {NAME: {mode: ro}}`, and the name is the secret. */
export function namesSecret(above: Scalar, sensitivity: Sensitivity, value: Value): boolean {
  if (!COMMUNITIES.has(above)) return false;
  const isBare = value === null || (isMapping(value) && Object.keys(value).length === 0);
  return isBare ? sensitivity === "secret" : isMapping(value) && ("mode" in value || "acl" in value);
}

/** `pass: 12` is a count, and `enable: "yes"` a switch, far more often than a password. */
export function canBeSecret(key: Scalar, value: Value): value is string | number | bigint {
  if (key === "enable" && String(value).length < 6) return false;
  // The number of an NTP key.
  if (key === "key" && /^\d{1,3}$/.test(String(value))) return false;
  if (typeof value === "string") return value !== "";
  return (typeof value === "number" || typeof value === "bigint") && key !== "pass";
}

function classify(key: string): Sensitivity {
  const name = key
    .slice(-LONGEST_KEY)
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[-.: ]/g, "_")
    .toLowerCase();
  const sensitivity = SECRET.test(name)
    ? "secret"
    : VAULT.test(name)
      ? "vault"
      : NEAR.test(name)
        ? "near"
        : "open";
  if (cache.size >= 10_000) cache.clear();
  if (key.length <= LONGEST_KEY) cache.set(key, sensitivity);
  return sensitivity;
}
