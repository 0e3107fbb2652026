// A minion's execution functions, as data that a form can be made from.
import { sha256 } from "../base/files.ts";
import { getOrCreate } from "../base/maps.ts";
import { parameter } from "../base/schema/parameters.ts";
import { isSecretKey } from "../base/secrets/masker.ts";
import { dumpJson } from "../base/values/json.ts";
import type { FunctionSignature } from "../client/results/functions.ts";
import { builtInEffect, declaredEffect } from "./effects.ts";
import type { Functions } from "./functions.ts";
import type { Generation } from "./generation.ts";
import { currentScope, viewOf } from "./scope.ts";

interface Described {
  signatures: FunctionSignature[];
  digest: string;
}

/** By the modules that are available, so that a process describes its code once, and not for each minion. */
const described = new WeakMap<Generation, Map<string, Described>>();

export function signaturesHere(): Described {
  const { functions } = viewOf(currentScope("signaturesHere()"));
  const modules = functions.modules("modules").map((module) => `${module.file} ${functions.nameOf(module)}`);
  const known = getOrCreate(described, functions.code, () => new Map<string, Described>());
  return getOrCreate(known, modules.join("\n"), () => describe(functions));
}

function describe(functions: Functions): Described {
  // By the function itself, since a user's module may have a built-in's name.
  const users = new Set(
    functions
      .modules("modules")
      .filter(({ file }) => !file.startsWith("the built-in "))
      .flatMap((module) => [...module.functions.values()]),
  );
  const signatures = functions.names("modules").map((name): FunctionSignature => {
    const found = functions.find("modules", name)!;
    const { doc = "", example, parameters = [parameter("args", "*any")] } = found.signature ?? {};
    return {
      name,
      effect: users.has(found) ? declaredEffect(found.signature) : builtInEffect(name, found.signature),
      doc,
      ...(example && { example }),
      parameters: parameters.map((each) => {
        if (!isSecretKey(each.name) || each.type === "boolean") return each;
        const { default: _, ...shown } = each;
        return { ...shown, secret: true };
      }),
    };
  });
  return { signatures, digest: sha256(dumpJson(signatures)) };
}
