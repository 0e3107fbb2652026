import { SourceError } from "../base/errors.ts";
import { maskSecrets } from "../base/secrets/masker.ts";
import { keepEmptyKeys } from "../base/values/empty-keys.ts";
import { loadJson } from "../base/values/json.ts";
import { freeze } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { renderJinja } from "./jinja/index.ts";
import type { JinjaOptions, Rendered, TemplateFile, TemplateHost } from "./jinja/index.ts";
import { BEGIN, marked, placeholderFor, unmarked } from "./secret-marks.ts";
import type { SecretResolver } from "./secret-marks.ts";
import { TextCache } from "./text-cache.ts";
import type { LoadOptions, NearNumber } from "./yaml/build.ts";
import { loadYaml } from "./yaml/load.ts";

export interface NearNumberInFile extends NearNumber {
  file: string;
}

export interface PipelineOptions extends JinjaOptions {
  /** Used when the file has no `#!` line, such as `jinja|yaml`. */
  renderer: string;
  /** A template that makes a device's config or a script keeps a first line that begins with `#!`. */
  ignoreRenderLine?: boolean;
  variables: Mapping;
  host: TemplateHost;
  onNearNumber?: (found: NearNumberInFile) => void;
  /** Gets the text that is about to be parsed. */
  onRendered?: (text: string) => void;
  /** With it, the file may use `gpg`, `!env` and `!file`. */
  secrets?: SecretResolver;
}

const STAGES = ["jinja", "yaml", "json", "gpg"];
const PARSERS = ["yaml", "json"];
const OLD_NAME = /^(yaml|json)_jinja$/;

/** A file that many minions share renders to the same text, which is then parsed once and its data shared. */
const parsed = new TextCache<Value>(200);

/** Runs a file through its renderers. Data comes back frozen. */
export async function renderPipeline(file: TemplateFile, options: PipelineOptions): Promise<Value> {
  const { host, secrets, onNearNumber } = options;
  if (!secrets) return runStages(file, options);
  const load: TemplateHost["load"] = async (...request) => {
    const found = await host.load(...request);
    return found && marked(found);
  };
  try {
    return await runStages(marked(file), {
      ...options,
      host: { ...host, load },
      onNearNumber: onNearNumber && ((found) => onNearNumber({ ...found, path: unmarked(found.path) })),
    });
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    throw new SourceError(maskSecrets(unmarked(error.reason)), error.file, error.line);
  }
}

async function runStages(file: TemplateFile, options: PipelineOptions): Promise<Value> {
  const { secrets } = options;
  const renderLine = options.ignoreRenderLine ? null : /^#!(?!\s*\/)(.*)/.exec(file.text);
  const refusal = (reason: string): SourceError => new SourceError(reason, file.name, 1);
  const stages = stagesOf(renderLine?.[1] ?? options.renderer, file.name, renderLine ? 1 : undefined);
  // A second pass would run over placeholders, and not over the text that they stand for.
  if (options.boundValues && !["jinja|yaml", "yaml"].includes(stages.join("|")))
    throw refusal(`'${stages.join("|")}' is not supported in this file; use jinja|yaml`);
  // As the default renderer it applies to states too, most of which have nothing to decrypt.
  if (!secrets && stages.includes("gpg") && (renderLine || file.text.includes(BEGIN)))
    throw refusal("the renderer 'gpg' is supported only in pillar files; move the secret there");
  // Under a comment or `---` it would be a comment itself, and ciphertext would pass for the values.
  if (secrets && !stages.includes("gpg") && /^[ \t]*#![\w |]{0,40}\bgpg *$/m.test(file.text))
    throw refusal("the line with '#!' and 'gpg' must begin the file; move it to the very top");
  // The render line leaves an empty one, so that later lines keep their numbers.
  let rendered: Rendered = {
    text: file.text.slice(renderLine?.[0].length ?? 0),
    origin: (line) => ({ file: file.name, line }),
  };
  for (const stage of stages) {
    if (PARSERS.includes(stage)) {
      options.onRendered?.(rendered.text);
      const data = parse(stage, rendered, file.name, options);
      return secrets
        ? keepEmptyKeys(data, await secrets.data(data, file.name, stages.at(-1) === "gpg"))
        : data;
    }
    if (stage === "gpg" && secrets)
      rendered = { ...rendered, text: await secrets.text(rendered.text, file.name) };
    if (stage === "gpg" || !/\{[{%#]|^#jinja2:/.test(rendered.text)) continue;
    // Before the first pass nothing has been printed, so it refuses nothing.
    options.data?.checkSecondPass?.();
    rendered = await renderJinja({ ...file, text: rendered.text }, options.variables, options.host, {
      ...options,
      isFinal: !stages.some((each) => PARSERS.includes(each)),
    });
  }
  return renderLine ? rendered.text.replace(/^\n/, "") : rendered.text;
}

function stagesOf(pipeline: string, file: string, line?: number): string[] {
  const refusal = (reason: string): SourceError => new SourceError(reason, file, line);
  const written = pipeline.trim().replace(OLD_NAME, "jinja|$1");
  const stages = written.split("|").map((stage) => stage.trim());
  const unknown = stages.find((stage) => !STAGES.includes(stage));
  if (unknown !== undefined)
    throw refusal(`the renderer '${unknown}' is not supported; there are ${STAGES.join(", ")}`);
  if (stages.slice(0, stages.at(-1) === "gpg" ? -2 : -1).some((stage) => PARSERS.includes(stage)))
    throw refusal("yaml or json must be the last renderer, as in jinja|yaml, or have only gpg after it");
  return stages;
}

function parse(stage: string, rendered: Rendered, file: string, options: PipelineOptions): Value {
  const { onNearNumber, boundValues } = options;
  const { text } = rendered;
  try {
    if (boundValues) return boundValues.parse(text, file);
    if (stage === "json") return text.trim() ? freeze(loadJson(text, file)) : null;
    const load = (report?: LoadOptions["onNearNumber"]): Value =>
      freeze(loadYaml(text, file, { tagged: placeholderFor, onNearNumber: report }));
    if (!onNearNumber) return parsed.get(text, load);
    return load((found) => onNearNumber({ ...found, ...rendered.origin(found.line) }));
  } catch (error) {
    if (!(error instanceof SourceError) || error.line === undefined) throw error;
    const origin = rendered.origin(error.line);
    throw new SourceError(error.reason, origin.file, origin.line);
  }
}
