// salt-api's "lowstate": one command as a mapping. These are its schemas.
import { CommandError } from "../../../base/errors.ts";
import { convert, either, listOf, object, optional, read } from "../../../base/schema/index.ts";
import type { Infer, Schema } from "../../../base/schema/index.ts";
import { didYouMean } from "../../../base/suggest.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { callFromSalt } from "../../../link/calls.ts";
import type { Call } from "../../../protocol/job.ts";
import { ROLLOUT_OPTIONS } from "../../../protocol/rollout.ts";
import type { ClientName } from "../../../settings/api.ts";
import { wordsOf } from "../../../target/compound.ts";
import { TARGET_TYPES } from "../../../target/index.ts";
import type { TargetRequest } from "../../services/minions/targeting.ts";
import { aTarget } from "../requests.ts";

export const MAX_COMMANDS = 100;
/** Each word is tried on each minion. */
const MAX_TARGET_WORDS = 1000;

export interface Lowstate {
  fields: Mapping;
  /** From a form, where every value is text: its arguments are read as the command line's are. */
  isForm: boolean;
}

const fun = {
  type: "text",
  maxLength: 256,
  pattern: /^[\w$.-]+$/,
  expected: "one function's name, such as test.ping",
} as const;
const targetType = { type: "text", default: null, choices: TARGET_TYPES } as const;

export const credentials = object(
  {
    username: { type: "text", maxLength: 1024 },
    password: { type: "text", maxLength: 1024 },
    eauth: { type: "text", default: null, maxLength: 256 },
    token_expire: {
      type: "number",
      default: null,
      min: 0.001,
      doc: "Seconds, if less than the master's token_expire.",
    },
  },
  { otherKeys: "drop" },
);

const common = {
  arg: { type: "any", default: null, doc: "A list of arguments. Text of the form name=value is a keyword." },
  kwarg: { type: "mapping", default: null, doc: "Keyword arguments." },
  timeout: {
    type: "number",
    default: null,
    min: 0,
    doc: "Seconds before silent minions are asked if they still work.",
  },
  full_return: { type: "boolean", default: null, doc: "Gives each result with its return code." },
} as const;

const target = {
  tgt: aTarget,
  tgt_type: targetType,
  expr_form: { ...targetType, doc: "The older name of tgt_type." },
  delimiter: "text?",
} as const;

export const matchQuery = object({ ...target, fun: optional(fun) });

const job = {
  ...target,
  fun: either([fun, listOf(fun, { minLength: 1, maxLength: MAX_COMMANDS })]),
  ...common,
  metadata: { type: "mapping", default: null, doc: "Stored with the job." },
  module_executors: optional(listOf("text")),
  executor_opts: { type: "mapping", default: null, doc: "Options for the executors." },
} as const;

export const formJob = object({
  ids: listOf("text", { minLength: 1 }),
  fun,
  mode: { type: "text", choices: ["read", "dry_run", "real"] },
  fields: { type: "mapping", default: null, doc: "Text, by parameter. It is read by the parameter's type." },
  args: optional(listOf("text")),
  kwargs: optional(listOf("text")),
  timeout: common.timeout,
  metadata: job.metadata,
  check: { type: "boolean", default: false, doc: "Reads the arguments, and starts nothing." },
} as const);

export const jobMinions = object({ ids: optional(listOf("text")) });

const { subset, ...batch } = ROLLOUT_OPTIONS;

export const localJob = object(job);
const batchSize = either([batch.batch, convert({ type: "integer", min: 1, max: 999_999_999 }, String)]);
export const batchJob = object({ ...job, ...batch, batch: { ...batchSize, default: "10%" } });
export const subsetJob = object({ ...job, subset: { ...subset, default: 3 } });
/** Its other keys are the function's keywords. */
export const masterCall = object({ fun, ...common, args: common.arg }, { otherKeys: "keep" });

export function readFields<T>(schema: Schema<T>, fields: Mapping): T {
  const known = schema.fields ?? {};
  // Clients send null for an option that they leave out, and empty text for no returner.
  const given = Object.entries(fields).filter(
    ([name, value]) => value !== null && !(name === "ret" && value === ""),
  );
  const unknown = given.find(([name]) => !Object.hasOwn(known, name))?.[0].slice(0, 100);
  if (unknown !== undefined && schema.otherKeys === "refuse") {
    const advice =
      unknown in batch ? " It is for the client local_batch." : " A function's keywords go in 'kwarg'.";
    throw new CommandError(
      `'${unknown}' is not supported by this client.${didYouMean(unknown, Object.keys(known)) || advice}`,
    );
  }
  return read(
    schema,
    Object.fromEntries(given.map(([name, value]) => [name, fromText(value, known[name])])),
    "strict",
  );
}

/** A form has only text, and pepper sends nothing else either.  */
function fromText(value: Value, field: Schema | undefined): Value {
  if (typeof value !== "string") return value;
  if (field?.type === "boolean" && /^(true|false)$/i.test(value)) return /^t/i.test(value);
  const isNumber = field?.type === "number" || field?.type === "integer";
  return isNumber && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

export function targetOf(fields: Omit<Infer<typeof matchQuery>, "fun">): TargetRequest {
  const { tgt, expr_form, tgt_type = expr_form ?? "glob", delimiter } = fields;
  if (expr_form && expr_form !== tgt_type)
    throw new CommandError("'tgt_type' and 'expr_form' disagree; give one.");
  if (tgt_type === "compound" && wordsOf(tgt).length > MAX_TARGET_WORDS)
    throw new CommandError(
      `a compound target may have ${MAX_TARGET_WORDS} words; name many ids with L@ or a list.`,
    );
  return { tgt, tgt_type, delimiter };
}

export function callOf(
  name: string,
  { arg, kwarg }: { arg?: Value; kwarg?: Mapping },
  isForm: boolean,
): Call {
  const list = arg === undefined ? [] : Array.isArray(arg) ? arg : [arg];
  return isForm ? { fun: name, typed: list.map(String), kwarg } : callFromSalt(name, list, kwarg);
}

/** A compound command has a list of functions, and a list of arguments for each. */
export function callsOf({ fun, arg, kwarg }: Infer<typeof localJob>, isForm: boolean): Call[] {
  if (typeof fun === "string") return [callOf(fun, { arg, kwarg }, isForm)];
  const lists = arg === undefined || (Array.isArray(arg) && arg.length === 0) ? fun.map(() => []) : arg;
  if (!Array.isArray(lists) || lists.length !== fun.length || !lists.every(Array.isArray))
    throw new CommandError("with a list of functions, 'arg' must hold one list of arguments for each.");
  if (Object.keys(kwarg ?? {}).length > 0)
    throw new CommandError("with a list of functions, put keywords in each one's 'arg', as name=value.");
  if (new Set(fun).size < fun.length)
    throw new CommandError(
      "a function is named twice, and one result would hide the other; send two commands.",
    );
  return fun.map((name, at) => callOf(name, { arg: lists[at] }, false));
}

/** For the OpenAPI document: a whole command, with the fields that `prepare` takes off before the rest is read. */
export const command = either([
  withClient(localJob, "local", "local_async"),
  withClient(batchJob, "local_batch"),
  withClient(subsetJob, "local_subset"),
  withClient(masterCall, "runner", "runner_async", "wheel", "wheel_async"),
]);

function withClient({ fields, otherKeys }: Schema, ...choices: ClientName[]): Schema {
  const login = { username: "text?", password: "text?", eauth: "text?", token: "text?" } as const;
  return object({ ...fields, client: { type: "text", choices }, ...login }, { otherKeys });
}
