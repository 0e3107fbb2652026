// What a job's arguments and result tell of secrets, and how each is shown. The master and the minion agree on both.
// `owners` are the minions that the job is for; by default, the one that the running code works for.
import { andThen, mapInOrder } from "../base/async/awaitable.ts";
import type { Awaitable } from "../base/async/awaitable.ts";
import { getOrCreate } from "../base/maps.ts";
import {
  addSecret,
  currentOwner,
  currentOwners,
  isSecretKey,
  secretsByForm,
  learnSecrets,
  MASK,
  maskSecrets,
  maskValue,
  takeOwnersFrom,
} from "../base/secrets/masker.ts";
import type { MaskOptions, Owners } from "../base/secrets/masker.ts";
import { entries, equal, isMapping, mapping } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { showsPillar } from "../runtime/rights.ts";
import { scopeIfAny } from "../runtime/scope.ts";
import { readArgument, splitKeyword } from "../render/arguments.ts";
import { describeCalls } from "../protocol/job.ts";
import type { Call, Job, JobResult, JobReturn } from "../protocol/job.ts";
import { VENDOR_REPORTS } from "../protocol/vendors/functions.ts";

type Arguments = Pick<Job, "calls" | "metadata" | "executor_opts">;

/** A word that may hold a secret, and what it reads as. */
interface ReadWord {
  call: Call;
  word: string;
  name: string;
  text: string;
  value: Value;
}

/** All that a job was given: as data, as texts, and the words that are lists or mappings. */
interface Given {
  data: Value[];
  texts: string[];
  words: ReadWord[];
}

/** Spares the YAML parser the words that cannot hold a secret. */
const MAY_HOLD_SECRET = /pass|pw|sec|token|psk|key|comm|auth|snmp|answers/i;
/** These hand out pillar or settings. */
const READS_SETTINGS = /^(?:runner\.)?(?:pillar|config)\.|^test\.(?:get_opts|cross_test)$/;
const REPORTS = new Set<unknown>(["diff", "changes", "comment", "warnings"]);
/** All that these return is a diff, or the dialogue of a push. */
const ONLY_REPORTS = new Set([
  "net.compare_config",
  "netmiko.send_config",
  "napalm.netmiko_config",
  ...VENDOR_REPORTS,
]);

/** The words of a command line that are lists or mappings, and how each is shown. Reading them takes an await. */
const collections = new WeakMap<Call, Map<string, string>>();
/** The minions of a process share one job, which is read once. */
const givenByJob = new WeakMap<Arguments, Awaitable<Given>>();
const maskedReturns = new WeakMap<JobReturn, JobReturn>();

takeOwnersFrom(() => {
  const id = scopeIfAny()?.runtime.id;
  return id === undefined ? undefined : [id];
});

/**
 * Learns the secrets in a job's arguments: under password-like names, in answers, and in lines of config.
 * `about` is what the job will be masked with, if that is more than `owners`.
 */
export function learnFromJob(
  job: Arguments,
  owners: Owners = [currentOwner()],
  about = owners,
): Awaitable<unknown> {
  return andThen(
    getOrCreate(givenByJob, job, () => givenIn(job)),
    ({ data, texts, words }) => {
      learnSecrets(data, "job", owners);
      for (const text of texts)
        for (const span of secretsByForm(text, about)) addSecret(text.slice(...span), "job", owners);
      return mapInOrder(words, async ({ call, word, name, value }) => {
        const shown = await maskCollection(word, name, value, { about, under: topicOf(call) });
        collections.set(call, (collections.get(call) ?? new Map<string, string>()).set(word, shown));
      });
    },
  );
}

function givenIn({ calls, metadata, executor_opts }: Arguments): Awaitable<Given> {
  return andThen(mapInOrder(calls, readWords), (read) => {
    const data: Value[] = [metadata ?? null, executor_opts ?? null];
    calls.forEach((call, at) => {
      const { typed = [], arg = [], kwarg = null } = call;
      const own: Value[] = [arg, kwarg, typed.map((word) => splitKeyword(word)?.[1] ?? word)];
      for (const { name, text, value } of read[at]!)
        own.push(mapping([[name, typeof value === "number" ? text : value]]), mapping([[name, text]]));
      data.push(mapping([[topicOf(call), own]]));
    });
    const words = read.flat().filter(({ value }) => typeof value === "object" && value !== null);
    return { data, texts: textsIn(data).filter(Boolean), words };
  });
}

function readWords(call: Call): Awaitable<ReadWord[]> {
  return mapInOrder(call.typed?.filter((word) => MAY_HOLD_SECRET.test(word)) ?? [], (word) => {
    const [name = "", text = word] = splitKeyword(word) ?? [];
    return andThen(readArgument(text), (value) => ({ call, word, name, text, value }));
  });
}

/** `community=` is a secret to a function or a state of SNMP, and not to a BGP function. */
function topicOf({ fun, typed = [], arg = [] }: Call): string {
  const named = fun === "state.single" ? (typed[0] ?? arg[0]) : fun;
  return (typeof named === "string" && /snmp|tacacs|radius/.exec(named)?.[0]) || "";
}

function textsIn(value: Value): string[] {
  if (typeof value === "string") return [value];
  // As one text, since a command may be in the section that the one before it opened.
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return [value.join("\n")];
  const parts = Array.isArray(value) ? value : isMapping(value) ? entries(value).map(([, item]) => item) : [];
  return parts.flatMap(textsIn);
}

/** As it was typed if masking its text hides all that masking its data does, and else as JSON. */
async function maskCollection(
  word: string,
  name: string,
  value: Value,
  options: MaskOptions,
): Promise<string> {
  const lead = name === "" ? "" : `${name}=`;
  const [[, wanted] = ["", null]] = entries(maskValue(mapping([[name, value]]), options));
  const asTyped = maskSecrets(word.slice(lead.length), options.about);
  return lead + (equal(await readArgument(asTyped), wanted) ? asTyped : asJson(wanted));
}

/** A job as it is kept and shown. It is not fit to be run. */
export function maskJob<T extends Arguments>(job: T, owners = currentOwners()): T {
  const { calls, metadata, executor_opts } = job;
  return {
    ...job,
    calls: calls.map((call) => maskCall(call, owners)),
    ...(metadata && { metadata: maskValue(withMaskedTarget(metadata, owners), { about: owners }) }),
    ...(executor_opts && { executor_opts: maskValue(executor_opts, { about: owners }) }),
  };
}

/** A job that is sent by id may have the target as it was written in its metadata. */
function withMaskedTarget(metadata: Mapping, about: Owners): Mapping {
  const { tgt, tgt_type } = metadata;
  if (typeof tgt !== "string" || typeof tgt_type !== "string") return metadata;
  return { ...metadata, tgt: maskTarget({ tgt, tgt_type }, about) };
}

/** A target on pillar or grains holds values. Any other holds only ids, which are never masked. */
export function maskTarget({ tgt, tgt_type }: Pick<Job, "tgt" | "tgt_type">, about: Owners): Job["tgt"] {
  const mask = (match: string): string => {
    const path = match.split(":");
    const at = path.findIndex((_, end) => isSecretKey(path.slice(0, end + 1).join(":")));
    // A pattern may give away most of a password without being it.
    if (at >= 0 && at < path.length - 1) return [...path.slice(0, at + 1), MASK].join(":");
    return maskSecrets(match, about);
  };
  const inWords = (text: string): string => text.replace(/(?<=(?:^|\s)[GPIJ]\S?@)\S+/g, mask);
  if (tgt_type === "compound") return typeof tgt === "string" ? inWords(tgt) : tgt.map(inWords);
  return typeof tgt === "string" && /^(?:pillar|grain)/.test(tgt_type) ? mask(tgt) : tgt;
}

export function maskCall(call: Call, owners = currentOwners()): Call {
  const { typed, arg, kwarg } = call;
  const options = { about: owners, under: topicOf(call) };
  return {
    ...call,
    ...(typed && { typed: maskWords(call, typed, owners) }),
    ...(arg && { arg: maskValue(arg, options) }),
    ...(kwarg && { kwarg: maskValue(kwarg, options) }),
  };
}

function maskWords(call: Call, typed: string[], about: Owners): string[] {
  // Together, since a command may be in the section that the one before it opened.
  const texts = maskValue(
    typed.map((word) => splitKeyword(word)?.[1] ?? word),
    { about },
  );
  return typed.map((word, at) => {
    const [[name], text = ""] = [splitKeyword(word) ?? [], texts[at]];
    const collection = collections.get(call)?.get(word);
    if (name === undefined) return collection ?? text;
    if (isSecretKey(`${topicOf(call)}:${name}`)) return `${name}=${MASK}`;
    // Answers that cannot be read may still hold a password.
    return collection ?? `${name}=${name === "answers" && !text.includes(MASK) ? MASK : text}`;
  });
}

function asJson(value: Value): string {
  return JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? String(item) : item));
}

/** For a debug log. */
export function describeJob(job: Job, owners = currentOwners()): string {
  const { fun, arg } = describeCalls(maskJob(job, owners).calls);
  const json = asJson(arg);
  return `Job ${job.jid} of ${job.user}: ${String(fun)} ${json.length > 2000 ? `${json.slice(0, 2000)}...` : json}`;
}

/**
 * What these calls returned, as it is stored and announced. A minion and its master each apply it once, since each may
 * know a secret that the other does not: one in the proxy's own config file, or in pillar that is not in effect.
 */
export function maskResult(
  calls: readonly Pick<Call, "fun">[],
  result: JobResult,
  owners = currentOwners(),
): JobResult {
  const settings = calls.some(({ fun }) => READS_SETTINGS.test(fun));
  return {
    ...result,
    return: maskValue(result.return, { settings, about: owners }),
    ...(result.notice !== undefined && { notice: maskSecrets(result.notice, owners) }),
  };
}

/** A return as the minion `id` masks it. The link and the outbox on disk share the one copy. */
export function maskOwnReturn(given: JobReturn, id: string): JobReturn {
  const { jid, own, about, ...result } = given;
  const calls = (own ?? about)?.calls ?? [];
  const masked = maskedReturns.get(given) ?? {
    jid,
    ...maskResult(calls, result, [id]),
    ...(own && { own: maskJob(own, [id]) }),
  };
  maskedReturns.set(given, masked);
  return masked;
}

/** What a function returned, as whoever waits for it sees it: data as it is, but failures and reports of change masked. */
export function maskReports({ fun }: Call, { return: value, retcode }: JobResult): Value {
  if (retcode !== 0 || ONLY_REPORTS.has(fun) || showsPillar(fun)) return maskValue(value);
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
