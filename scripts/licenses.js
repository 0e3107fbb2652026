// A bundle holds copies of libraries, so their licences must go with it.
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";

/** The licence of each package that these builds read. Their paths start from `root`. */
export async function licensesOf(root, ...metafiles) {
  const folders = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const texts = [...new Set(folders)].sort().map(async (path) => {
    const folder = resolve(root, path);
    const { name, version } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
    const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
    if (!file) throw new Error(`${name} is bundled, but has no licence file`);
    return `== ${name} ${version}\n\n${(await readFile(join(folder, file), "utf8")).trim()}\n`;
  });
  return (await Promise.all(texts)).join("\n");
}
