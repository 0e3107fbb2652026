import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Run } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { firstMissing, ReadersShell, stepsOf } from "./support/guide.ts";

const ROOT = join(import.meta.dirname, "..", "..");
const GUIDES = readdirSync(join(ROOT, "examples")).filter((name) => name !== "README.md");

describe("the guides", function () {
  this.timeout(120_000);
  let folder, lab, shell;

  afterEach(async () => {
    shell?.close();
    await lab?.stop();
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    folder = lab = shell = undefined;
  });

  it("are all in their index", () => {
    const index = readFileSync(join(ROOT, "examples", "README.md"), "utf8");
    assert.deepEqual(
      GUIDES.filter((name) => !index.includes(`](${name}/README.md)`)),
      [],
    );
  });

  for (const name of GUIDES) {
    it(`${name} prints what it shows`, async () => {
      const guide = readFileSync(join(ROOT, "examples", name, "README.md"), "utf8");
      const flags = /^brine-lab up -c \/tmp\/lab (.*)/m.exec(guide)[1].split(" ");
      const steps = stepsOf(guide);
      assert.ok(flags.includes(`examples/${name}`) && steps.some(({ shown }) => shown.length > 0));
      folder = mkdtempSync(join(tmpdir(), "brine-"));
      lab = new Run("brine-lab", ["up", "-c", folder, ...flags], { cwd: ROOT });
      await until("the lab", () => lab.stdout.includes("Ctrl-C") || assert.fail(lab.stderr));
      shell = new ReadersShell(folder);
      for (const { command, shown, code, waits } of steps) {
        const check = async () => {
          const got = await shell.type(command);
          const missing = firstMissing(shown, got.printed);
          const story = `$ ${command}\n${got.printed}`;
          assert.ok(missing === undefined, `${story}\nIt did not print: ${missing}`);
          assert.ok(got.code === code, `${story}\nIt exited with ${got.code}.`);
          return true;
        };
        await (waits ? until(command, check) : check());
      }
    });
  }
});
