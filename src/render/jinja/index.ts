import { SourceError } from "../../data/errors.ts";
import type { Mapping } from "../../data/value.ts";
import type { JinjaOptions, Rendered, TemplateFile, TemplateHost } from "./host.ts";

export type { JinjaOptions, Rendered, TemplateFile, TemplateHost } from "./host.ts";

export async function renderJinja(
  file: TemplateFile,
  _variables: Mapping,
  _host: TemplateHost,
  _options: JinjaOptions = {},
): Promise<Rendered> {
  if (/\{[{%#]/.test(file.text)) throw new SourceError("Jinja tags are not interpreted yet", file.name);
  return { text: file.text, origin: (line) => ({ file: file.name, line }) };
}
