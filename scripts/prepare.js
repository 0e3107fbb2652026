// `npm install -g .` links a checkout and builds it, but does not install what it depends on.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
// `npm ci` ends by running this script again, and that run builds. To check the types would double its time.
const words = existsSync(join(root, "node_modules"))
  ? ["run", "build", "--", "--noCheck"]
  : ["ci", "--include=dev", "--global=false", "--location=project", `--prefix=${root}`];
const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...words], {
  cwd: root,
  stdio: "inherit",
});
process.exitCode = status ?? 1;
