// The parameters of a declared function: schemas that may also take the remaining positions or keywords.
import { getOrCreate } from "../maps.ts";
import { toValue } from "../values/convert.ts";
import type { Mapping, Value } from "../values/value.ts";
import { read, schemaOf } from "./read.ts";
import type { Constraints, Infer, Schema } from "./read.ts";
import { NAMED_TYPES } from "./types.ts";
import type { NamedTypes, TypeName } from "./types.ts";

type Options = Pick<Constraints, "default" | "choices" | "min" | "max"> & { type: TypeName };

/** `"text"` is required, `"text?"` optional, `"*text"` takes the remaining positions, `"**"` the remaining keywords. */
export type ParameterSpec = TypeName | `${TypeName}?` | `*${TypeName}` | "**" | Options;

type ParameterValue<S> = S extends "**"
  ? Mapping
  : S extends `*${infer T extends TypeName}`
    ? NamedTypes[T][]
    : Infer<S>;

export type ParameterValues<P> = { -readonly [Name in keyof P]: ParameterValue<P[Name]> };

export interface Parameter extends Options {
  name: string;
  takes: "one" | "positions" | "keywords";
  required: boolean;
}

/** Made at a parameter's first use, since a proxy calls few of the functions that it has. */
const schemas = new WeakMap<Parameter, Schema>();

export function parameter(name: string, spec: ParameterSpec): Parameter {
  if (spec === "**") return { name, type: "any", takes: "keywords", required: false };
  const declared: Parameter =
    typeof spec === "string"
      ? {
          name,
          type: spec.replace(/^\*|\?$/, "") as TypeName,
          takes: spec.startsWith("*") ? "positions" : "one",
          required: !/^\*|\?$/.test(spec),
        }
      : { ...spec, name, takes: "one", required: !("default" in spec) };
  if (!Object.hasOwn(NAMED_TYPES, declared.type)) {
    const types = Object.keys(NAMED_TYPES).join(", ");
    throw new TypeError(`parameter '${name}' has the unknown type '${declared.type}'; use one of ${types}`);
  }
  return declared;
}

/** Checks and converts one value. `undefined` means left out, as does null for an optional typed parameter. */
export function convertParameter(declared: Parameter, given: Value | undefined): Value | undefined {
  const value = givenOrDefault(declared, given);
  // A copy, since the function may change it, and all minions of a process share the declaration.
  return value && value === declared.default ? toValue(value) : value;
}

function givenOrDefault(declared: Parameter, given: Value | undefined): Value | undefined {
  const { name, type, choices, min, max, takes, required } = declared;
  if (given === undefined && !required)
    return type === "any" ? declared.default : (declared.default ?? undefined);
  const fallback = takes === "one" && !required ? (declared.default ?? null) : undefined;
  const schema = getOrCreate(schemas, declared, () =>
    schemaOf({ type, choices, min, max, default: fallback }),
  );
  return read(schema, given, "lenient", name) as Value | undefined;
}
