// What the linter cannot hold. The rows and circles are in .dependency-cruiser.js.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "..");
const read = (file) => readFileSync(join(ROOT, file), "utf8");
const SOURCE = ["src", "proxies", "modules"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(top, name)))
  .filter((file) => /\.tsx?$/.test(file));

/** `isJunosRpc` and `junos_rpc` both give is, junos and rpc. */
const wordsOf = (text) =>
  text
    .replace(/\bNX-OS\b/gi, "nxos")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);

describe("the source", () => {
  it("names an operating system or its vendor only in the platforms, the lab and the vendors folders", () => {
    const names = readdirSync(join(ROOT, "proxies/platforms"))
      .filter((name) => !name.startsWith("_"))
      .flatMap((name) => [
        name,
        wordsOf(/^vendor: (.*)/m.exec(read(`proxies/platforms/${name}/platform.yaml`))[1])[0],
      ])
      // These vendors' names are everyday words too. Their systems' names are still looked for.
      .filter((name) => !["extreme", "fs", "tp"].includes(name));
    assert.ok(names.includes("junos") && names.includes("juniper"));
    // Salt names some modules and proxy types after a vendor. They are in the folders called vendors,
    // and in the table of those that Brine lacks.
    const excused = /^(proxies\/platforms|src\/lab)\/|\/vendors\/|^src\/runtime\/refusals\.ts$/;
    const found = SOURCE.filter((file) => !excused.test(file)).flatMap((file) =>
      [...new Set(wordsOf(`${file} ${read(file)}`))]
        .filter((word) => names.includes(word))
        .map((word) => `${file}: ${word}`),
    );
    assert.deepEqual(found, []);
  });

  it("exports no two types of one name", () => {
    const files = new Map();
    for (const file of SOURCE) {
      for (const [, name] of read(file).matchAll(/^export (?:abstract )?(?:class|interface|type) (\w+)/gm))
        files.set(name, [...(files.get(name) ?? []), file]);
    }
    assert.ok(files.has("Device"));
    assert.deepEqual(
      [...files].filter(([, all]) => all.length > 1).map(([name, all]) => `${name}: ${all.join(", ")}`),
      [],
    );
  });
});
