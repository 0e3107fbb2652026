import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { failure, render } from "./support.ts";
import type { Setting } from "./support.ts";

// Each file in cases/ maps a template to what Salt 3006 on Jinja 3.1 made of it, given setting.json:
// its output, or an object (with the line, where that matters) if it failed.
type Cases = Record<string, string | { line?: number }>;

const read = (path: string): unknown => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
const setting = read("setting.json") as Setting;

describe("a template renders as in Salt", () => {
  for (const file of readdirSync(new URL("cases", import.meta.url))) {
    describe(file.replace(".json", ""), () => {
      for (const [template, expected] of Object.entries(read(`cases/${file}`) as Cases)) {
        it(JSON.stringify(template), async () => {
          if (typeof expected === "string") return assert.equal(await render(template, setting), expected);
          const error = await failure(template, setting);
          assert.equal(error.cause, undefined, "the failure was not foreseen");
          if (expected.line) assert.equal(error.line, expected.line);
        });
      }
    });
  }
});
