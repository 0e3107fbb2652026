// Compiling is most of a short command's start. So its code is a script, which V8 compiles here, once.
// Another release of Node refuses that work, and compiles the script as usual.
import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** For esbuild. A script cannot import, so the command hands it `require` and its own URL. */
export const AS_SCRIPT = {
  define: { "import.meta.url": "commandUrl" },
  supported: { "dynamic-import": false },
  plugins: [
    {
      name: "required-built-ins",
      setup(build) {
        build.onResolve({ filter: /^node:/ }, ({ path, kind }) => ({
          path,
          namespace: kind === "import-statement" ? "imported" : "required",
          sideEffects: false,
        }));
        build.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
          contents: `module.exports = process.getBuiltinModule("${path}");`,
        }));
        build.onLoad({ filter: /./, namespace: "imported" }, ({ path }) => ({ contents: namesOf(path) }));
      },
    },
  ],
};

/** A built-in as a module of which esbuild keeps only the names in use. It would else copy all, for each file that imports it. */
function namesOf(path) {
  const names = Object.keys(process.getBuiltinModule(path)).filter((name) => /^\w+$/.test(name));
  const each = names.map((name) => `export const ${name} = /* @__PURE__ */ take("${name}");`);
  return `function take(name) { return process.getBuiltinModule("${path}")[name]; }\n${each.join("\n")}`;
}

/** The files that stand for the command at `path`: its script, the compiled form, and the command that runs them. */
export function precompiled(path, code) {
  const script = `(async function (require, commandUrl) {"use strict";${code}\n})`;
  // V8 checks only a script's length against its compiled form, so both are named by the content.
  const hash = createHash("sha256").update(script).digest("hex").slice(0, 16);
  const stem = `chunks/${basename(path, ".js")}-${hash}`;
  const command = `const { readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { Script } = process.getBuiltinModule("node:vm");
const stem = import.meta.dirname + "/${stem}";
const options = { filename: stem + ".js", cachedData: readFileSync(stem + ".v8") };
const run = new Script(readFileSync(options.filename, "utf8"), options).runInThisContext();
await run(createRequire(import.meta.url), import.meta.url);
`;
  return [
    { path: join(dirname(path), `${stem}.js`), contents: script },
    { path: join(dirname(path), `${stem}.v8`), contents: compile(script, `${stem}.js`) },
    { path, contents: command },
  ];
}

/** Stack traces show the `filename` that is given here. */
function compile(script, filename) {
  setFlagsFromString("--no-lazy");
  const compiled = new Script(script, { filename });
  // The result names the flags, which must be those that the command runs with.
  setFlagsFromString("--lazy");
  return compiled.createCachedData();
}
