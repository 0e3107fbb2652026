import { SourceError } from "../../../base/errors.ts";
import { append } from "../../../base/maps.ts";
import { hasPlaceholder } from "../../escaping/bound-values.ts";
import { andThen, repeat } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { TemplateError } from "../errors.ts";
import { loadText } from "../filters/serialize.ts";
import type { TemplateFile } from "../host.ts";
import { pathVariables, resolvePath } from "../paths.ts";
import type { Format, Node } from "../syntax/ast.ts";
import { templateOf } from "../syntax/template.ts";
import { asText, itemsOf } from "../values/convert.ts";
import { Callable, fromValue, TemplateObject, Tuple, Undefined } from "../values/types.ts";
import type { Val } from "../values/types.ts";
import { evaluate } from "./evaluate.ts";
import type { Output } from "./output.ts";
import { TemplateRun, TemplateScope } from "./scope.ts";
import type { Render } from "./scope.ts";

/** An imported template: its top-level names, and its output when it is printed. */
class Module extends TemplateObject {
  constructor(
    readonly exported: (name: string) => Val | undefined,
    readonly output: Output,
    override readonly print: () => string,
  ) {
    super("an imported template", exported);
  }
}

/** A function that renders one version of a block: what `self.name` and `super` are. */
function blockVersion(name: string, level: number, context: TemplateScope): Callable {
  const version = new Callable(
    () => context.render.capture(() => runBlock(name, level, context)),
    (attribute) => (attribute === "super" ? blockVersion(name, level + 1, context) : undefined),
  );
  version.writes = true;
  return version;
}

/** Runs a template into the current output. Without a context it sees only the globals and its own place. */
export function runTemplate(
  render: Render,
  file: TemplateFile,
  context?: TemplateScope,
): Awaitable<TemplateRun> {
  const run = new TemplateRun(render.output);
  const base = new TemplateScope(render, run, file, context);
  if (!context) for (const [name, value] of Object.entries(pathVariables(file.path))) base.set(name, value);
  const blockNamed = (name: string): Val | undefined =>
    run.top && run.blocks.has(name) ? blockVersion(name, 0, run.top) : undefined;
  base.set("self", new TemplateObject("the template", blockNamed));
  const runLayer = (layer: TemplateFile, outer: TemplateScope): Awaitable<TemplateRun> => {
    const { blocks, body } = templateOf(layer, render.syntax);
    for (const [name, block] of blocks) append(run.blocks, name, { block, file: layer });
    const top = (run.top = outer.inner(undefined, layer));
    return andThen(top.execute(body), () => {
      const { parent } = run;
      run.parent = undefined;
      return parent ? render.deeper(() => runLayer(parent, top)) : run;
    });
  };
  return runLayer(file, base);
}

export function extend(node: Node<"extends">, scope: TemplateScope): Awaitable<void> {
  if (scope.run.parent) throw new TemplateError("a template can extend only one other");
  return andThen(find(node, scope), (file) => {
    scope.run.parent = file;
  });
}

export function renderBlock(node: Node<"block">, scope: TemplateScope): Awaitable<void> {
  const context = node.scoped ? scope : (scope.run.top ?? scope);
  return scope.render.deeper(() => runBlock(node.name, 0, context));
}

function runBlock(name: string, level: number, context: TemplateScope): Awaitable<void> {
  const version = context.run.blocks.get(name)?.[level];
  if (!version) throw new TemplateError(`the block '${name}' has no parent for super() to render`);
  if (version.block.required && level === 0)
    throw new TemplateError(`the block '${name}' is required, and nothing fills it`);
  const scope = context.inner(undefined, version.file);
  scope.set("super", blockVersion(name, level + 1, context));
  return andThen(scope.execute(version.block.body), () => undefined);
}

export function include(node: Node<"include">, scope: TemplateScope): Awaitable<void> {
  const { render } = scope;
  return andThen(find(node, scope), (file) => {
    const run = file && render.deeper(() => runTemplate(render, file, node.withContext ? scope : undefined));
    return andThen(run, () => undefined);
  });
}

export function importTemplate(node: Node<"import">, scope: TemplateScope): Awaitable<void> {
  return andThen(moduleOf(node, scope), (module) => {
    scope.at(node.line);
    if (node.format) scope.set(node.as, loadOutput(node.format, module.output, scope.render));
    else scope.set(node.as, module, false);
  });
}

export function importNames(node: Node<"from">, scope: TemplateScope): Awaitable<void> {
  return andThen(moduleOf(node, scope), (module) => {
    for (const { name, as } of node.names) {
      const value = module.exported(name);
      const absent = `'${name}' is undefined: the template imported on line ${node.line} does not set it`;
      scope.set(as, value === undefined ? new Undefined(absent) : value, false);
    }
  });
}

function moduleOf(node: Node<"import" | "from">, scope: TemplateScope): Awaitable<Module> {
  const { render } = scope;
  return andThen(find(node, scope), (found) => {
    const file = found as TemplateFile;
    const known = node.withContext ? undefined : render.modules.get(file.path);
    if (known instanceof Module) return known;
    const context = node.withContext ? scope.snapshot() : undefined;
    let run: TemplateRun;
    const recorded = render.record(() => andThen(runTemplate(render, file, context), (done) => (run = done)));
    return andThen(recorded, (output) => {
      const exported = (name: string): Val | undefined =>
        run.exported.has(name) ? run.top?.lookup(name) : undefined;
      const module = new Module(exported, output, () => render.expand(output));
      if (!node.withContext) render.modules.set(file.path, module);
      return module;
    });
  });
}

/** The first of the named files that exists. Undefined only if they may be missing. */
function find(
  node: Node<"extends" | "include" | "import" | "from">,
  scope: TemplateScope,
): Awaitable<TemplateFile | undefined> {
  return andThen(evaluate(node.file, scope), (named) => {
    scope.at(node.line);
    const isList = Array.isArray(named) || named instanceof Tuple;
    const names = isList ? itemsOf(named).filter((name) => !(name instanceof Undefined)) : [named];
    const paths = names.map((name) => resolvePath(asText(name), scope.file.path));
    let found: TemplateFile | undefined;
    let next = 0;
    const searched = repeat(() => {
      const path = paths[next++];
      return path !== undefined && andThen(load(path, scope.render), (file) => !(found = file));
    });
    return andThen(searched, () => {
      if (found || (node.type === "include" && node.ignoreMissing)) return found;
      throw new TemplateError(
        `the template ${paths.map((path) => `'${path}'`).join(" or ") || "to include"} was not found`,
      );
    });
  });
}

function load(path: string, render: Render): Awaitable<TemplateFile | undefined> {
  if (render.files.has(path)) return render.files.get(path);
  return render.callHost(async (host) => {
    const file = await host.load(path);
    render.files.set(path, file);
    return file;
  });
}

/** Parses what a template wrote. A fault names the line of the template that wrote the faulty text. */
export function loadOutput(format: Format, output: Output, render: Render): Val {
  if (format === "yaml") render.taint?.checkYaml(output.text);
  try {
    if (render.boundValues && format !== "text" && hasPlaceholder(output.text))
      return fromValue(render.boundValues.fill(render.boundValues.parse(output.text, "")));
    return loadText(format, render.expand(output));
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    const place = output.origin(error.line ?? 1);
    throw place ? new SourceError(error.reason, place.file, place.line) : new TemplateError(error.reason);
  }
}
