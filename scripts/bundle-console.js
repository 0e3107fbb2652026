// Builds dist/console/: a page, and assets that are named by their content and compressed beforehand.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, gzip } from "node:zlib";
import { build } from "esbuild";
import { licensesOf } from "./licenses.js";

const ENCODINGS = { ".br": promisify(brotliCompress), ".gz": promisify(gzip) };

export async function bundleConsole(root) {
  const [source, assets] = [join(root, "src", "console"), join(root, "dist", "console", "assets")];
  // One script, so that no view is left to fetch from a master that has gone away or been upgraded.
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { console: join(source, "main.tsx"), icon: join(source, "icon.svg") },
    outdir: assets,
    entryNames: "[name]-[hash]",
    loader: { ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox125", "safari17.5"],
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  await mkdir(assets, { recursive: true });
  await writeFile(join(assets, "..", "LICENSES.txt"), await licensesOf(root, metafile));
  let page = await readFile(join(source, "index.html"), "utf8");
  for (const { path, contents } of outputFiles) {
    page = page.replace(`"asset${extname(path)}"`, `"/app/assets/${basename(path)}"`);
    if (existsSync(path)) continue;
    for (const [suffix, compress] of Object.entries(ENCODINGS))
      await writeFile(path + suffix, await compress(contents));
    await writeFile(path, contents);
  }
  const draft = join(assets, "..", `${process.pid}.html`);
  await writeFile(draft, page);
  await rename(draft, join(assets, "..", "index.html"));
  for (const name of await readdir(assets))
    if (!outputFiles.some(({ path }) => name.startsWith(basename(path))))
      await rm(join(assets, name), { force: true });
}
