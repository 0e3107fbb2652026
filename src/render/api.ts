// Rendering and matching for module code. Both load on first use: an idle proxy needs neither.
import { CommandError } from "../data/errors.ts";
import { isMapping } from "../data/value.ts";
import type { Mapping, Value } from "../data/value.ts";
import { contextOf, currentScope } from "../loader/scope.ts";
import { parseSaltUrl } from "./source.ts";

export interface RenderRequest {
  /** A `salt://` URL. Give this or `text`. */
  url?: string;
  text?: string;
  /** Such as `jinja`, for text, or `jinja|yaml`, for data. */
  renderer: string;
  /** Whether a first line `#!...` chooses the renderers in place of `renderer`. */
  renderLine?: boolean;
  saltenv?: string;
  variables?: Mapping;
}

/** Renders a template with the current minion's pillar, grains, opts and `salt`. Data comes back frozen. */
export async function render(request: RenderRequest): Promise<Value> {
  const scope = currentScope("render()");
  const { files } = scope.runtime;
  const saltenv = request.saltenv ?? String(contextOf(scope).opts.saltenv ?? "base");
  const [{ renderInScope }, { readTemplate }] = await Promise.all([
    import("./scoped.ts"),
    import("./sls.ts"),
  ]);
  const { env, path } =
    request.url === undefined ? { env: saltenv, path: undefined } : parseSaltUrl(request.url, saltenv);
  const file =
    path === undefined
      ? { name: "the template", path: "", text: request.text ?? "" }
      : await readTemplate(files, env, path);
  if (!file) throw new CommandError(`${request.url} was not found in the environment '${env}'`);
  const { renderer, variables } = request;
  return renderInScope(file, { files, env, renderer, variables, ignoreRenderLine: !request.renderLine });
}

/** Whether a target expression matches the current minion, or would if it had another `id`. */
export async function matches(
  expression: string | readonly string[],
  type: string,
  options: { id?: string; delimiter?: string } = {},
): Promise<boolean> {
  const scope = currentScope("matches()");
  const { pillar, grains, opts } = contextOf(scope);
  const { compileTarget, isTargetType, TARGET_TYPES } = await import("../target/index.ts");
  if (!isTargetType(type))
    throw new CommandError(`'${type}' is not a target type; there are ${TARGET_TYPES.join(", ")}`);
  const nodegroups = isMapping(opts.nodegroups) ? opts.nodegroups : {};
  const target = compileTarget(expression, type, { nodegroups, delimiter: options.delimiter });
  return target.matches({ id: options.id ?? scope.runtime.id, pillar, grains });
}

/** YAML in blocks with sorted keys, as Salt writes it. */
export async function toYaml(value: unknown): Promise<string> {
  return (await import("./yaml/dump.ts")).dumpYaml(value);
}
