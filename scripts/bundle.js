// Builds dist/: one entry for each command and child, with chunks that load only when used.
import { chmod, mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { build } from "esbuild";
import ts from "typescript";
import { bundleConsole } from "./bundle-console.js";
import { licensesOf } from "./licenses.js";
import { AS_SCRIPT, precompiled } from "./precompile.js";

const root = join(import.meta.dirname, "..");
const { bin, dependencies } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));
const commands = Object.keys(bin);

/** Small and on every command's start-up path. The others stay in node_modules. */
const INLINED = ["commander", "eventemitter3", "fastest-levenshtein", "msgpackr", "netmask", "ws"];
/** Commands that run no module code, and start fastest as one file. */
const WHOLE = ["brine", "brine-run"];
/** A daemon that is running may still load a chunk of the build that it started from. */
const KEEP_OLD_CHUNKS_MS = 3_600_000;

const options = {
  absWorkingDir: root,
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // The build without the native add-on, which is no faster on small messages and costs memory.
  alias: { msgpackr: "msgpackr/pack" },
  external: [
    ...Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    "bufferutil",
    "utf-8-validate",
  ],
  // A process keeps the text of all that it loads. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
  write: false,
  logLevel: "warning",
};

const entries = (names) => Object.fromEntries(names.map((name) => [name, `src/cli/${name}.ts`]));
const [, ...builds] = await Promise.all([
  bundleConsole(root),
  build({
    ...options,
    splitting: true,
    entryPoints: {
      ...entries(commands.filter((name) => !WHOLE.includes(name))),
      index: "src/sdk/index.ts",
      platform: "src/sdk/platform.ts",
      testing: "src/testing.ts",
      client: "src/client/index.ts",
      "transpile-child": "src/runtime/transpile-child.ts",
      "certificate-child": "src/link/tls/certificate-child.ts",
    },
  }),
  build({ ...options, ...AS_SCRIPT, entryPoints: entries(WHOLE) }),
]);
const outputs = Object.assign({}, ...builds.map(({ metafile }) => metafile.outputs));

/**
 * On Node 20, `{ ...a, b }` makes a new hidden class each time, which slows all that reads it. `{ ...0, ...a, b }` means
 * the same and does not. docs/operating/performance.md gives the gain.
 */
function withQuickSpreads(code) {
  const cuts = [0];
  const visit = (node) => {
    const [first, second] = ts.isObjectLiteralExpression(node) ? node.properties : [];
    if (second && ts.isSpreadAssignment(first)) cuts.push(first.pos);
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile("chunk.js", code, ts.ScriptTarget.Latest));
  return cuts.map((cut, at) => code.slice(cut, cuts[at + 1])).join("...0,");
}

/** Names the sources of a file, and gives the inlined CommonJS packages the `require` that they need. */
function headOf(path, code) {
  const { inputs } = outputs[relative(root, path)];
  const lines = Object.keys(inputs).map((source) => `// ${source.replace(/.*node_modules\//, "")}`);
  if (code.includes("typeof require"))
    lines.push(
      'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    );
  return lines.map((line) => `${line}\n`).join("");
}

/** Each `import()` goes through Node's whole resolver again, which costs more than most calls that follow it. */
function withImportsKept(code) {
  const kept = code.replace(/\bimport\(("\.\.?\/[\w./-]+\.js")\)/g, "importOnce($1)");
  return kept === code ? code : `${kept}${IMPORT_ONCE}`;
}

const IMPORT_ONCE = `
var importsMade;
function importOnce(path) {
  return ((importsMade ??= {})[path] ??= import(path).catch((error) => {
    delete importsMade[path];
    throw error;
  }));
}
`;

const chunks = join(root, "dist", "chunks");
await mkdir(chunks, { recursive: true });
const licenses = await licensesOf(root, ...builds.map(({ metafile }) => metafile));
await writeFile(join(root, "dist", "LICENSES.txt"), licenses);
const outputFiles = builds
  .flatMap((result) => result.outputFiles)
  .flatMap(({ path, text }) => {
    const code = withImportsKept(withQuickSpreads(text));
    if (WHOLE.includes(basename(path, ".js"))) return precompiled(path, code);
    return { path, contents: headOf(path, text) + code };
  });
// Chunks first, and each file in one step, so that a command that starts meanwhile finds a whole build.
for (const { path, contents } of outputFiles.sort(
  (a, b) => b.path.includes(chunks) - a.path.includes(chunks),
)) {
  const isCommand = commands.includes(basename(path, ".js"));
  const draft = `${path}.${process.pid}`;
  await writeFile(draft, isCommand ? `#!/usr/bin/env node\n${contents}` : contents);
  if (isCommand) await chmod(draft, 0o755);
  await rename(draft, path);
}
for (const name of await readdir(chunks)) {
  const { mtimeMs } = await stat(join(chunks, name)).catch(() => ({}));
  if (Date.now() - mtimeMs > KEEP_OLD_CHUNKS_MS) await rm(join(chunks, name), { force: true });
}
