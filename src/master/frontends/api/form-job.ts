// A job whose arguments are text from a form. They are read by the function's signature before anything is sent.
import { ArgumentError, CommandError } from "../../../base/errors.ts";
import { listSome } from "../../../base/list-some.ts";
import type { Infer } from "../../../base/schema/index.ts";
import { convertParameter } from "../../../base/schema/parameters.ts";
import { addSecret } from "../../../base/secrets/masker.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import type { FormOutcome, FunctionParameter, FunctionSignature } from "../../../client/results/functions.ts";
import type { Call } from "../../../protocol/job.ts";
import { splitKeyword } from "../../../render/arguments.ts";
import { read, TypedWord } from "../../../runtime/fn.ts";
import { cellText } from "../../../tables/table.ts";
import { checkEnabled } from "./clients.ts";
import type { RequestContext } from "./context.ts";
import { askFunctions, effectByName } from "./functions.ts";
import type { formJob } from "./lowstate.ts";

type Form = Infer<typeof formJob>;

/** Arguments that take effect even with `test=True`: a state's checks run commands, and the last names a file. */
const ACTS_IN_DRY_RUN = new Set(["onlyif", "unless", "check_cmd", "diffs_file"]);

export async function startForm(context: RequestContext, form: Form): Promise<FormOutcome> {
  const { master, access, gone } = context;
  const { ids, fun, mode, metadata, timeout } = form;
  checkEnabled(context, "local_async");
  await master.peers.ready();
  const target = access.restrictTarget({ tgt: ids, tgt_type: "list" }, [fun]);
  const { matched } = master.jobs.match({ ...target, calls: [{ fun }] });
  const found = new Set(matched);
  const lacking = ids.filter((id) => !found.has(id));
  // The job's record would not name them, and it would seem to have succeeded everywhere.
  if (lacking.length > 0)
    throw new CommandError(`there is no minion ${listSome(lacking)} to send it to. Nothing was sent.`);
  const { functions, silent } = await askFunctions(master, matched, fun);
  const [signature] = functions;
  if (!signature) {
    const more = silent.length > 0 ? ` These did not answer: ${listSome(silent)}.` : "";
    throw new CommandError(`none of these minions says that it has ${fun}. Nothing was sent.${more}`);
  }
  if (signature.differs)
    throw new CommandError(
      `${fun} is not the same on ${signature.differs.join(" and ")}. Run saltutil.sync_all there, or narrow the target.`,
    );
  if (mode === "read" && signature.effect !== "reads")
    throw new CommandError(`${fun} is not known to only read. Nothing was sent.`);
  if (mode === "dry_run" && signature.effect !== "dry_run")
    throw new CommandError(`${fun} has no dry run. Nothing was sent.`);
  const { call, errors } = await callOf(signature, form);
  if (form.check || errors.size > 0) return { errors: Object.fromEntries(errors) };
  const record = await master.jobs.publish(
    {
      ...target,
      calls: [call],
      user: access.user,
      rights: access.rights,
      ...(metadata && { metadata }),
      ...(timeout !== undefined && { timeout }),
      ...(mode === "dry_run" && { isDryRun: true }),
      // What the function does on a minion that has not said is not known.
      ...(mode !== "real" && { heldBack: silent }),
    },
    { gone, onProgress() {} },
  );
  if (!record) throw new CommandError("no minions matched the target. No job was sent.");
  return { errors: {}, jid: record.jid };
}

async function callOf(
  { name: fun, effect, parameters }: FunctionSignature,
  { ids, mode, fields = {}, args = [], kwargs = [] }: Form,
): Promise<{ call: Call; errors: Map<string, string> }> {
  const named = parameters.filter(({ takes }) => takes === "one");
  const rest = parameters.find(({ takes }) => takes === "positions");
  const free = parameters.find(({ takes }) => takes === "keywords");
  const unknown = Object.keys(fields).find((name) => !named.some((each) => each.name === name));
  if (unknown !== undefined) throw new CommandError(`${fun} has no parameter '${unknown}'.`);
  if (args.length > 0 && !rest) throw new CommandError(`${fun} takes no more positional arguments.`);
  if (kwargs.length > 0 && !free) throw new CommandError(`${fun} takes no more keywords.`);

  const [values, positions, errors] = [new Map<string, Value>(), [] as Value[], new Map<string, string>()];
  const attempt = (field: FunctionParameter, work: () => Promise<unknown>): Promise<unknown> =>
    work().catch((error: unknown) => {
      if (!(error instanceof CommandError)) throw error;
      if (!errors.has(field.name)) errors.set(field.name, error.message);
    });
  const give = (name: string, value: Value): void => {
    if (values.has(name)) throw new ArgumentError(`'${name}' was given twice`);
    if (mode === "dry_run" && ACTS_IN_DRY_RUN.has(name))
      throw new ArgumentError(`'${name}' would take effect even in a dry run; leave it out`);
    const writer = mode === "dry_run" ? writerCalledIn(value) : undefined;
    if (writer)
      throw new ArgumentError(`it calls ${writer}, which has no dry run and is not known to only read`);
    values.set(name, value);
  };
  if (mode === "dry_run") give("test", true);
  else if (effect === "dry_run" && named.some((each) => each.name === "test" && each.default === true))
    give("test", false);
  for (const each of named)
    await attempt(each, async () => {
      const text = Object.hasOwn(fields, each.name) ? fields[each.name] : undefined;
      if (text === undefined) return values.has(each.name) || convertParameter(each, undefined);
      if (each.name === "test" && effect === "dry_run") throw new ArgumentError("'mode' decides 'test'");
      if (typeof text !== "string") throw new ArgumentError(`give '${each.name}' as text`);
      give(each.name, await valueOf(text, each));
    });
  for (const text of args) await attempt(rest!, async () => positions.push(await valueOf(text, rest!)));
  for (const [at, word] of kwargs.entries())
    await attempt(free!, async () => {
      const [name, text = ""] = splitKeyword(word) ?? [];
      if (name === undefined) throw new ArgumentError(`keyword ${at + 1} must have the form name=value`);
      if (named.some((each) => each.name === name))
        throw new ArgumentError(`'${name}' is a parameter of ${fun}, and no free keyword`);
      give(name, await valueOf(text, { ...free!, name }));
    });

  // The remaining positions can be reached only past the parameters before them.
  const leading = positions.length > 0 ? parameters.slice(0, parameters.indexOf(rest!)) : [];
  const first = leading.map(({ name, type, default: fallback = null, secret }) => {
    // To any other type, None means its default.
    const value = values.has(name) ? (values.get(name) as Value) : type === "any" ? fallback : null;
    values.delete(name);
    // By position it has no name to be masked by.
    if (secret && typeof value === "string") addSecret(value, "job", ids);
    return value;
  });
  return { call: { fun, arg: [...first, ...positions], kwarg: mapping([...values]) }, errors };
}

/** A template's calls are made in a dry run too. This finds those that are written plainly. */
function writerCalledIn(value: Value): string | undefined {
  const calls = cellText(value).matchAll(/\bsalt\s*(?:\[\s*\\?['"]|\.)(\w+\.\w+)\\?['"]?\s*\]?\s*\(/g);
  return [...calls].map(([, name]) => name!).find((name) => effectByName(name) === "writes");
}

/** As it was read, and not as it converts: the minion converts it, as it does a word of the command line. */
async function valueOf(text: string, into: FunctionParameter): Promise<Value> {
  const value = await read(new TypedWord(text), into);
  // The command line would keep it as text, and a typing mistake would reach the devices.
  if (into.type !== "text" && value === text && /^(\[|\{(?![{%#]))/.test(text) && !text.includes("\n"))
    throw new ArgumentError(
      `'${into.name}' begins like a list or a mapping, and cannot be read as one${into.type === "any" ? "; for text, put it in quotes" : ""}`,
    );
  if (into.takes !== "keywords") convertParameter(into, value);
  return value;
}
