// A daemon makes its first certificate in a child process, which costs more than its whole start. Most tests skip that.
import { existsSync, writeFileSync } from "node:fs";
import { loadPrivateKey } from "../../src/link/keys.ts";
import { selfSigned } from "../../src/link/tls/certificate.ts";

export async function provideIdentity(stem) {
  if (existsSync(`${stem}.pem`)) return;
  writeFileSync(`${stem}.crt`, await selfSigned(await loadPrivateKey(`${stem}.pem`)), { mode: 0o600 });
}
