import { CommandError, messageOf, SourceError } from "../base/errors.ts";
import { getOrCreate } from "../base/maps.ts";
import { didYouMean } from "../base/suggest.ts";
import { entries, isMapping, kindOf } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import type { FileSource } from "../protocol/file-source.ts";
import { compileTarget } from "../target/index.ts";
import type { Target } from "../target/index.ts";
import type { TemplateFile } from "./jinja/index.ts";
import { readSls, readTemplate } from "./sls.ts";

/** One target of a top file, pillar's or the states', with the SLS names under it. */
export interface TopRule {
  file: TemplateFile;
  env: string;
  expression: string;
  target: Target;
  names: string[];
  order: number;
  ignoreMissing: boolean;
}

export interface TopReader {
  files: FileSource;
  /** In place of `top.sls`. */
  path?: string;
  nodegroups: Readonly<Mapping>;
  render(file: TemplateFile, env: string): Promise<Value>;
}

const RULE_OPTIONS = ["match", "order", "ignore_missing"];

/** A top file without templating parses to the same frozen data each time, so its targets are compiled once. */
const compiled = new WeakMap<object, { nodegroups: object; name: string; rules: TopRule[] }>();

/** By the node groups. A top file with templating differs for each minion, and most of its targets do not. */
const targets = new WeakMap<object, Map<string, Target>>();
const MAX_TARGETS = 1000;

/** The rules of the `top.sls` of each of `envs`, and of the files that they include, in the order they apply. */
export async function readTop(reader: TopReader, envs: readonly string[]): Promise<TopRule[]> {
  const rules: TopRule[][] = [];
  const seen = new Set<string>();
  const read = async (file: TemplateFile, env: string): Promise<void> => {
    if (seen.has(file.name)) return;
    seen.add(file.name);
    const data = await reader.render(file, env);
    if (data === null) return;
    if (!isMapping(data))
      throw errorAt(file, "", `a top file maps environments to targets, but this is ${kindOf(data)}`);
    rules.push(rulesOf(data, file, reader.nodegroups));
    const included = data.include ?? [];
    if (!Array.isArray(included)) throw errorAt(file, "include", "'include' must be a list of SLS names");
    for (const name of included.map(String)) {
      const other = await readSls(reader.files, env, name);
      if (!other)
        throw errorAt(file, name, `it includes '${name}', which is not in the environment '${env}'`);
      await read(other, env);
    }
  };
  for (const env of envs) {
    const file = await readTemplate(reader.files, env, reader.path ?? "top.sls");
    if (file) await read(file, env);
  }
  const all = rules.flat();
  const envOrder = [...new Set(all.map((rule) => rule.env))];
  return all.sort((a, b) => envOrder.indexOf(a.env) - envOrder.indexOf(b.env) || a.order - b.order);
}

/** An error at the first line of `file` that holds `word` as a key or list item, or failing that at all. */
export function errorAt(file: TemplateFile, word: string, reason: string): SourceError {
  const lines = word ? file.text.split("\n") : [];
  const bare = (line: string): string => line.replace(/\s+#.*/, "").replace(/^[\s-]*['"]?|['"]?:?\s*$/g, "");
  let at = lines.findIndex((line) => line.includes(word) && bare(line) === word);
  if (at < 0) at = lines.findIndex((line) => line.includes(word) && !line.trimStart().startsWith("#"));
  return new SourceError(reason, file.name, at < 0 ? undefined : at + 1);
}

function rulesOf(top: Mapping, file: TemplateFile, nodegroups: Readonly<Mapping>): TopRule[] {
  const known = compiled.get(top);
  if (known?.nodegroups === nodegroups && known.name === file.name) return known.rules;
  const rules = entries(top).flatMap(([key, targets]) => {
    const env = String(key);
    if (env === "include" || targets === null) return [];
    if (!isMapping(targets)) {
      const reason = `'${env}' must be an environment that maps targets to lists, as in base: {'*': [common]}`;
      throw errorAt(file, env, reason);
    }
    return entries(targets).map(([expression, items]) => {
      try {
        return { file, env, ...rule(String(expression), items ?? [], nodegroups) };
      } catch (error) {
        throw errorAt(file, String(expression), `under the target '${expression}': ${messageOf(error)}`);
      }
    });
  });
  compiled.set(top, { nodegroups, name: file.name, rules });
  return rules;
}

function rule(
  expression: string,
  items: Value,
  nodegroups: Readonly<Mapping>,
): Omit<TopRule, "file" | "env"> {
  const list = typeof items === "string" ? [items] : items;
  if (!Array.isArray(list)) throw new CommandError(`expected a list of SLS names, found ${kindOf(list)}`);
  const names: string[] = [];
  const options: Mapping = {};
  for (const item of list) {
    if (typeof item === "string" || typeof item === "number") names.push(String(item));
    else if (isMapping(item)) Object.assign(options, item);
    else throw new CommandError(`expected an SLS name, found ${kindOf(item)}`);
  }
  const unknown = Object.keys(options).find((key) => !RULE_OPTIONS.includes(key));
  if (unknown) {
    throw new CommandError(
      `'${unknown}' is not one of ${RULE_OPTIONS.join(", ")}.${didYouMean(unknown, RULE_OPTIONS)}`,
    );
  }
  const order = Number(options.order ?? 0);
  if (!Number.isFinite(order)) throw new CommandError("'order' must be a number");
  const [known, type] = [
    getOrCreate(targets, nodegroups, () => new Map<string, Target>()),
    String(options.match ?? "compound"),
  ];
  if (known.size >= MAX_TARGETS) known.clear();
  const target = getOrCreate(known, JSON.stringify([type, expression]), () =>
    compileTarget(expression, type, { nodegroups }),
  );
  return { expression, target, names, order, ignoreMissing: options.ignore_missing === true };
}
