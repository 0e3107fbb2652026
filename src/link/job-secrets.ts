// What a job's arguments and result tell of secrets, and how each is shown. The master and the minion agree on both.
import { addSecret, isSecretKey, learnSecrets, MASK, maskSecrets, maskValue } from "../data/secrets.ts";
import { secretsInLines } from "../data/secret-lines.ts";
import { entries, isMapping, mapping } from "../data/value.ts";
import type { Value } from "../data/value.ts";
import { readArgument, splitKeyword } from "../render/arguments.ts";
import { describeCalls } from "./link.ts";
import type { Call, Job, JobResult } from "./link.ts";

type Arguments = Pick<Job, "calls" | "metadata" | "executor_opts">;

/** Spares the YAML parser the words that cannot name a secret. */
const MAY_NAME_SECRET = /pass|pw|secret|token|psk|key|communit/i;
/** In an argument, unlike a message, these words are followed by the secret. The kind of hash is passed over. */
const IN_CONFIG =
  /(?:^|\s)(?:password|secret|authentication-key(?! \d+ \S+ \S)) +(?:(?:\d|sha512|ascii-text) +)?["']?([^\s"';]+)/g;
/** As in `password encryption aes` or `password {{ x }}`. */
const NO_SECRET = /^(?:[a-z-]{9,}|\d{1,2}|\{.*)$/;
/** These hand out pillar or settings. */
const READS_SETTINGS = /^(?:runner\.)?(?:pillar|config)\./;
const REPORTS = new Set<unknown>(["diff", "changes", "comment"]);

/** Learns the secrets in a job's arguments: under password-like names, and in lines of config. */
export async function learnFromJob({ calls, metadata, executor_opts }: Arguments): Promise<void> {
  const given: Value[] = [metadata ?? null, executor_opts ?? null];
  for (const { typed = [], arg = [], kwarg = null } of calls) {
    given.push(arg, kwarg);
    for (const word of typed.filter((each) => MAY_NAME_SECRET.test(each))) {
      const [name = "", text = word] = splitKeyword(word) ?? [];
      const value = await readArgument(text);
      given.push(mapping([[name, typeof value === "number" || value === text ? text : [text, value]]]));
    }
  }
  learnSecrets(given, "job");
  learnFromConfig(given);
}

function learnFromConfig(value: Value): void {
  if (Array.isArray(value)) return value.forEach(learnFromConfig);
  if (isMapping(value)) return Object.values(value).forEach(learnFromConfig);
  if (typeof value !== "string") return;
  for (const span of secretsInLines(value)) addSecret(value.slice(...span), "job");
  for (const [, word = ""] of value.matchAll(IN_CONFIG)) if (!NO_SECRET.test(word)) addSecret(word, "job");
}

/** A job as it is kept and shown. It is not fit to be run. */
export function maskJob<T extends Arguments>(job: T): T {
  const { calls, metadata, executor_opts } = job;
  return {
    ...job,
    calls: calls.map(maskCall),
    ...(metadata && { metadata: maskValue(metadata) }),
    ...(executor_opts && { executor_opts: maskValue(executor_opts) }),
  };
}

export function maskCall(call: Call): Call {
  const { typed, arg, kwarg } = call;
  return {
    ...call,
    ...(typed && { typed: typed.map(maskWord) }),
    ...(arg && { arg: maskValue(arg) }),
    ...(kwarg && { kwarg: maskValue(kwarg) }),
  };
}

function maskWord(word: string): string {
  const [name] = splitKeyword(word) ?? [];
  return name !== undefined && isSecretKey(name) ? `${name}=${MASK}` : maskSecrets(word);
}

/** For a debug log. */
export function describeJob({ jid, user, calls }: Job): string {
  const { fun, arg } = describeCalls(calls.map(maskCall));
  const json = JSON.stringify(arg, (_, item: unknown) => (typeof item === "bigint" ? String(item) : item));
  return `Job ${jid} of ${user}: ${String(fun)} ${json.length > 2000 ? `${json.slice(0, 2000)}...` : json}`;
}

/** What these calls returned, as it is kept and announced. */
export function maskReturn(calls: readonly Pick<Call, "fun">[], value: Value): Value {
  return maskValue(value, { settings: calls.some(({ fun }) => READS_SETTINGS.test(fun)) });
}

export function maskResult<T extends JobResult>(calls: readonly Call[], result: T): T {
  const { notice } = result;
  return {
    ...result,
    return: maskReturn(calls, result.return),
    ...(notice !== undefined && { notice: maskSecrets(notice) }),
  };
}

/** What a function returned, as whoever waits for it sees it: data as it is, but failures and reports of change masked. */
export function maskReports({ fun }: Call, { return: value, retcode }: JobResult): Value {
  if (retcode !== 0) return maskValue(value);
  if (READS_SETTINGS.test(fun)) return value;
  const visit = (part: Value): Value => {
    if (!isMapping(part)) return part;
    const pairs = entries(part);
    const shown = pairs.map(([key, item]) => (REPORTS.has(key) ? maskValue(item) : visit(item)));
    if (shown.every((item, at) => Object.is(item, pairs[at]?.[1]))) return part;
    return mapping(pairs.map(([key], at) => [key, shown[at] ?? null]));
  };
  return visit(value);
}
