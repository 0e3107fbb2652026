// The last release, built from this repository's history, for tests of what it stored and of its link.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RELEASE = "f39175c";
const ROOT = join(import.meta.dirname, "..", "..");

/** The packages that the release used and this one does not, as its lock file has them. */
function installDropped(folder) {
  const lock = execFileSync("git", ["show", `${RELEASE}:package-lock.json`], {
    cwd: ROOT,
    maxBuffer: 2 ** 26,
  });
  const { packages } = JSON.parse(String(lock));
  const dropped = Object.keys(packages[""].dependencies)
    .filter((name) => !existsSync(join(ROOT, "node_modules", name)))
    .map((name) => `${name}@${packages[`node_modules/${name}`].version}`);
  const flags = ["--prefix", folder, "--no-save", "--ignore-scripts", "--no-audit", "--prefer-offline"];
  if (dropped.length > 0) execFileSync("npm", ["install", ...flags, ...dropped], { stdio: "pipe" });
}

/** Builds it in a temporary folder, which `remove` takes away. Gives nothing, and says so, without its history. */
export function buildRelease() {
  let archive;
  try {
    const paths = ["package.json", "tsconfig.json", "scripts", "src", "modules", "proxies"];
    archive = execFileSync("git", ["archive", RELEASE, ...paths], {
      cwd: ROOT,
      maxBuffer: 2 ** 26,
      stdio: "pipe",
    });
  } catch {
    console.log(`\nSkipped: this copy has no history with the release ${RELEASE}.`);
    return undefined;
  }
  const folder = mkdtempSync(join(tmpdir(), "brine-release-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const code = join(folder, "release");
  try {
    mkdirSync(code);
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
    installDropped(code);
    execFileSync("tar", ["-x", "-C", code], { input: archive });
    execFileSync(process.execPath, [join(code, "scripts", "bundle.js")]);
  } catch (error) {
    remove();
    throw error;
  }
  return { dist: join(code, "dist"), remove };
}

/** In a `describe`: its `dist` is that release's commands once `before` hooks have run. */
export function lastRelease() {
  const release = {};
  before(function () {
    if (!Object.assign(release, buildRelease()).dist) this.skip();
  });
  after(() => release.remove?.());
  return release;
}
