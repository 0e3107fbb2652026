// The field for one parameter. Its value is text, which the master reads; an empty one is left out.
import type { VNode } from "preact";
import { dumpJson } from "../../base/values/json.ts";
import type { Value } from "../../base/values/value.ts";
import type { FunctionParameter } from "../../client/results/functions.ts";
import { cellText } from "../../tables/table.ts";
import { Select, TextField } from "../ui/form.tsx";

const MAX_ROWS = 14;
const HINTS = {
  text: "Text, as typed",
  integer: "A whole number",
  number: "A number",
  boolean: "True or False",
  list: "A list, as in [a, b]",
  mapping: "A mapping, as in {a: 1}",
  names: "Names, with commas",
  any: "Any value, as on the command line",
};

interface Props {
  parameter: FunctionParameter;
  value: string;
  error?: string;
  onInput: (text: string) => void;
}

export function ParameterField({ parameter, value, error, onInput }: Props): VNode {
  const {
    name,
    type,
    takes,
    required,
    secret,
    choices = type === "boolean" ? [true, false] : undefined,
  } = parameter;
  const fallback = cellText(parameter.default);
  const label = { one: name, positions: `*${name}`, keywords: `**${name}` }[takes];
  if (choices) {
    const typed = (choice: Value): string => (type === "text" ? cellText(choice) : dumpJson(choice));
    const options = {
      "": required ? "Choose" : fallback ? `Default (${fallback})` : "Default",
      ...Object.fromEntries(choices.map((choice) => [typed(choice), cellText(choice)])),
    };
    return <Select {...{ label, value, options, error }} onChange={onInput} />;
  }
  const hint = {
    one: `${HINTS[type]}.${required ? " Required." : ""}`,
    positions: `One to a line. Each: ${HINTS[type].toLowerCase()}.`,
    keywords: "One name=value to a line, as on the command line.",
  }[takes];
  // A field of one line would join the lines of what is pasted into it.
  const least = takes !== "one" ? 2 : /^(text|config|contents?|template_source|xml)$/.test(name) ? 4 : 1;
  const rows =
    secret && takes === "one" ? undefined : Math.min(MAX_ROWS, Math.max(least, value.split("\n").length));
  return (
    <div class={(rows ?? 1) > 1 ? "jobs-wide" : undefined}>
      <TextField
        {...{ label, value, hint, error, rows, onInput }}
        isCode
        placeholder={fallback}
        {...(secret && { type: "password", autocomplete: "new-password" })}
      />
    </div>
  );
}
