import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { parse } from "yaml";
import { sharedSite } from "../support/site.ts";

const folder = process.env.NTC_TEMPLATES && resolve(process.env.NTC_TEMPLATES);

describe("ntc-templates, unchanged", () => {
  if (!folder) {
    console.log("Skipping ntc-templates' captures: set NTC_TEMPLATES to a checkout of that project.");
    it.skip("needs NTC_TEMPLATES");
    return;
  }
  const site = sharedSite({ master: { file_roots: { base: [join(folder, "ntc_templates")] } } });
  const captures = readdirSync(join(folder, "tests"), { recursive: true, encoding: "utf8" }).filter(
    (path) => path.endsWith(".raw") && path.split(sep).length === 3,
  );
  it("has captures", () => assert.ok(captures.length > 0));

  for (const capture of captures) {
    it(capture, async () => {
      const [platform, command = ""] = capture.split(sep);
      const file = join(folder, "tests", capture);
      const { out } = await site.call(
        "r1",
        "textfsm.index",
        command.replaceAll("_", " "),
        `platform=${platform}`,
        `output_file=${file}`,
        "textfsm_path=salt://templates",
      );
      const expected = parse(readFileSync(file.replace(/raw$/, "yml"), "utf8"), { uniqueKeys: false });
      assert.deepEqual(out, expected.parsed_sample);
    });
  }
});
