import { CommandError, messageOf, SourceError } from "../../base/errors.ts";
import type { Mapping } from "../../base/values/value.ts";
import { TemplateError } from "./errors.ts";
import type { JinjaOptions, Rendered, TemplateFile, TemplateHost } from "./host.ts";
import { runTemplate } from "./interpreter/compose.ts";
import { execute } from "./interpreter/execute.ts";
import { Output } from "./interpreter/output.ts";
import { ifElse, SaltName } from "./interpreter/salt.ts";
import { Render, TemplateScope } from "./interpreter/scope.ts";
import { TaintTracker } from "./interpreter/taint.ts";
import { trace } from "./interpreter/trace.ts";
import { RenderBudget } from "./limits.ts";
import { pathVariables } from "./paths.ts";
import { FILTERS, TESTS } from "./registry.ts";
import { templateOf } from "./syntax/template.ts";
import { Dict } from "./values/types.ts";

export type { JinjaOptions, Rendered, TemplateFile, TemplateHost } from "./host.ts";

/** Renders as Salt does. `variables` is never changed. A fault is a SourceError that names the file and line. */
export async function renderJinja(
  file: TemplateFile,
  variables: Mapping,
  host: TemplateHost,
  { trimBlocks = false, lstripBlocks = false, limits, boundValues, data, isFinal }: JinjaOptions = {},
): Promise<Rendered> {
  const { syntax } = templateOf(file, { trimBlocks, lstripBlocks, keepTrailingNewline: false });
  const budget = new RenderBudget(limits);
  const output = new Output(!isFinal);
  const render = new Render(
    { execute, trace },
    output,
    file,
    new Dict(variables),
    host,
    syntax,
    budget,
    boundValues,
  );
  if (data) render.taint = new TaintTracker(data, () => ({ file: render.file.name, line: render.line }));
  render.ownGlobals.set("salt", new SaltName(render)).set("ifelse", ifElse(render));
  for (const [name, value] of Object.entries(pathVariables(file.path))) render.ownGlobals.set(name, value);
  let text: string;
  try {
    const pending = runTemplate(render, file, TemplateScope.empty(render, file));
    if (pending instanceof Promise) await pending;
    text = render.taint?.finish(output.text) ?? output.text;
  } catch (error) {
    throw located(error, render);
  } finally {
    budget.pause();
  }
  // Jinja drops a file's last newline, and Salt puts it back for the outermost file only.
  const ending = file.text.endsWith("\n") && !syntax.keepTrailingNewline ? "\n" : "";
  return {
    text: text + ending,
    origin: (line) =>
      output.origin(render.taint?.writtenLine(output.text, line) ?? line) ?? { file: file.name, line: 1 },
  };
}

export function filterNames(): string[] {
  return [...FILTERS.keys()].sort();
}

export function testNames(): string[] {
  return [...TESTS.keys()].sort();
}

function located(error: unknown, { file, line }: Render): SourceError {
  if (error instanceof SourceError) return error;
  const exhausted =
    error instanceof RangeError && /call stack|Invalid \w+ length|too big/i.test(error.message);
  const reason = exhausted
    ? "a value or an expression is too large, or nested past the limit"
    : messageOf(error);
  const result = new SourceError(reason, file.name, line);
  if (error instanceof TemplateError) result.cause = error.cause;
  else if (!(error instanceof CommandError)) result.cause = error;
  return result;
}
