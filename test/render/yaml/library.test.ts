// The `yaml` package is an independent reader of the same syntax.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { resultOrUndefined } from "../../../src/base/errors.ts";
import { packagePath } from "../../../src/base/package.ts";
import { loadYaml } from "../../../src/render/yaml/load.ts";
import { Random } from "../../support/random.ts";
import { yamlText } from "./texts.ts";

/** With every scalar as text, since the two differ on purpose in what one means. */
const ours = (text: string): unknown => loadYaml(text, "f", { plain: (scalar) => scalar });
const theirs = (text: string): unknown =>
  JSON.parse(
    JSON.stringify(
      parse(text, { schema: "failsafe", merge: true, logLevel: "error" }),
      (_, value) => value ?? "",
    ),
  );

describe("YAML beside the yaml package", () => {
  it("reads random texts alike, where both take them", () => {
    const random = new Random(1);
    let compared = 0;
    for (let round = 0; round < 2000; round++) {
      const text = yamlText(random);
      const [value, expected] = [ours, theirs].map((read) => resultOrUndefined(() => read(text)));
      if (value === undefined || expected === undefined) continue;
      compared++;
      assert.deepEqual({ text, value }, { text, value: expected });
    }
    assert.ok(compared > 800, String(compared));
  });

  it("reads the platforms' files alike", () => {
    const folder = packagePath("proxies", "platforms");
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
      file.endsWith(".yaml"),
    );
    assert.ok(files.length > 0);
    for (const file of files) {
      const text = readFileSync(`${folder}/${file}`, "utf8");
      assert.deepEqual(ours(text), theirs(text), file);
    }
  });
});
