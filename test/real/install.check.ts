// Installs what is committed, as users would, so it needs git and the npm registry.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { logIn, sharedBrowser, shows } from "../support/browser.ts";
import { showView, startLab } from "../support/lab.ts";

const CHECKOUT = join(import.meta.dirname, "..", "..");
const PASSED = /All \d+ steps were right/;
const QUICKLY = ["--prefer-offline", "--no-audit", "--no-fund"];

const IN_THE_CONSOLE = ["preact", "@preact/signals", "@tanstack/virtual-core", "uplot"];

const MODULE = `import { __pillar__, __salt__, fn } from "brine";

export const greet = fn({ doc: "Greets.", params: { name: "text" } }, async ({ name }) => {
  const loud: string = name.toUpperCase();
  return [loud, __pillar__.site, await __salt__["test.ping"]()];
});
`;

function attempt(cwd, program, ...args) {
  // What `npm run` adds would let the checkout's own tools stand in for missing ones.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  );
  env.PATH = env.PATH.split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":");
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  return { status, output: error?.message ?? stdout + stderr };
}

function run(...words) {
  const { status, output } = attempt(...words);
  assert.equal(status, 0, `${words.slice(1).join(" ")}\n${output}`);
  return output;
}

describe("installing Brine", function () {
  this.timeout(600_000);
  const open = sharedBrowser();
  let work, clone;

  before(function () {
    if (!existsSync(join(CHECKOUT, ".git"))) {
      console.log("Skipped: the install checks need a git checkout.");
      this.skip();
    }
    work = mkdtempSync(join(tmpdir(), "brine-install-"));
    clone = join(work, "clone");
    run(work, "git", "clone", "--quiet", CHECKOUT, clone);
  });
  after(() => work && rmSync(work, { recursive: true, force: true }));

  async function hasConsole(dist) {
    const licenses = readFileSync(join(dist, "console", "LICENSES.txt"), "utf8");
    for (const name of IN_THE_CONSOLE)
      assert.match(licenses, new RegExp(`^== ${name} .*\\n\\n[^=]*Copyright`, "m"));
    const lab = await startLab([], { dist, cwd: work });
    try {
      const page = await open(lab.url);
      await logIn(page, "admin", lab.passwords.admin);
      await shows(page.getByRole("banner"), /^Live$/);
      await showView(page, "");
      await shows(page.getByRole("main"), /^r3$/);
      await page.close();
    } finally {
      await lab.run.stop();
    }
  }

  async function worksFrom(source, name) {
    const project = join(work, name);
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{"private": true, "type": "module"}\n');
    run(project, "npm", "install", ...QUICKLY, source);
    const bin = (command) => join(project, "node_modules", ".bin", command);
    assert.match(run(project, bin("brine-lab"), "tour"), PASSED);
    await hasConsole(join(project, "node_modules", "brine", "dist"));

    writeFileSync(join(project, "right.ts"), MODULE);
    writeFileSync(join(project, "wrong.ts"), MODULE.replace("name.toUpperCase()", "name.toFixed()"));
    const tsc = ["--noEmit", "--strict", "--module", "nodenext", "right.ts", "wrong.ts"];
    // The one complaint shows that the types are real, and that all else checks.
    const { output } = attempt(project, bin("tsc"), ...tsc);
    assert.match(output, /^wrong\.ts\(4,\d+\): error TS\d+: Property 'toFixed' .* type 'string'.*\n$/);
  }

  it("installs the commands globally from a fresh clone", () => {
    const [fresh, prefix] = [join(work, "fresh"), join(work, "prefix")];
    run(work, "git", "clone", "--quiet", clone, fresh);
    run(fresh, "npm", "install", "-g", "--prefix", prefix, ...QUICKLY, ".");
    assert.match(run(work, join(prefix, "bin", "brine"), "--version"), /^brine \d/);
  });

  it("runs the tour and the console from a tarball, with types", async () => {
    run(clone, "npm", "pack", ...QUICKLY, "--pack-destination", work);
    await worksFrom(
      join(
        work,
        readdirSync(work).find((name) => name.endsWith(".tgz")),
      ),
      "from a tarball",
    );
  });

  it("runs the tour and the console from a git URL, with types", async () => {
    await worksFrom(`git+${pathToFileURL(clone)}`, "from git");
  });
});
