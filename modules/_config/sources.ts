// Where the text of a config change comes from.
import { readFile, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { __salt__, ArgumentError, CommandError, decodeText, didYouMean, kw, merge, render } from "brine";
import type { Mapping, ParameterValues } from "brine";
import { COMMIT_FLAGS, LOAD_FLAGS } from "./params.ts";
import type { TEMPLATE_PARAMS } from "./params.ts";

const MAX_BYTES = 64 * 2 ** 20;
const FLAGS = Object.keys({ ...LOAD_FLAGS, ...COMMIT_FLAGS });

/** A `salt://` file, or one on the proxy's own machine. */
export async function readSource(name: string, saltenv: string | undefined): Promise<string> {
  if (name.startsWith("salt://"))
    return (await __salt__["cp.get_file_str"]?.<string>(name, kw({ saltenv }))) as string;
  const path = name.replace(/^file:\/\//, "");
  if (!isAbsolute(path))
    throw new ArgumentError(
      "a file is named by a salt:// URL or an absolute path; for the text itself, use text= or template_source=",
    );
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) throw new CommandError(`${path} is not a file on the proxy's machine`);
  if (found.size > MAX_BYTES) throw new CommandError(`${path} is larger than ${MAX_BYTES / 2 ** 20} MiB`);
  return decodeText(await readFile(path), path);
}

export async function renderConfig(
  source: { name: string } | { text: string },
  variables: Mapping,
  saltenv?: string,
): Promise<string> {
  const isServed = "name" in source && source.name.startsWith("salt://");
  const from =
    "text" in source
      ? source
      : isServed
        ? { url: source.name }
        : { text: await readSource(source.name, saltenv) };
  return String(await render({ ...from, renderer: "jinja", variables, saltenv }));
}

export async function renderTemplates(args: ParameterValues<typeof TEMPLATE_PARAMS>): Promise<string> {
  const { template_name, template_source, template_vars, saltenv } = args;
  checkVariables(template_vars);
  const variables = [args.context, template_vars].reduce((all, more) => merge(all, more), args.defaults);
  // Beside a source, Salt takes the name as a mere label.
  if (template_source !== undefined) return renderConfig({ text: template_source }, variables, saltenv);
  const names = [template_name ?? []].flat();
  if (names.length === 0 || !names.every((name) => typeof name === "string"))
    throw new ArgumentError("give template_name, a file or a list of files, or template_source");
  const parts: string[] = [];
  for (const name of names) parts.push(await renderConfig({ name }, variables, saltenv));
  return parts.map((part) => (part.endsWith("\n") ? part : `${part}\n`)).join("");
}

/** Any other keyword becomes a template variable, so `tset=True` would commit. */
function checkVariables(variables: Mapping): void {
  const letters = (word: string): string => [...word.toLowerCase()].sort().join("");
  for (const [name, value] of Object.entries(variables)) {
    if (name.startsWith("template_")) throw new ArgumentError(`'${name}' is not supported`);
    const isSwitch = typeof value === "boolean";
    const likely = FLAGS.filter((flag) => isSwitch || flag.includes("_"));
    const twin = /^(dry.?run|check(_mode)?|noop)$/i.test(name)
      ? "test"
      : likely.find((flag) => letters(flag) === letters(name));
    const guess = twin ? ` Did you mean '${twin}'?` : didYouMean(name, likely);
    if (guess)
      throw new ArgumentError(
        `'${name}' would be a template variable.${guess} If it is one, put it in context=`,
      );
  }
}
