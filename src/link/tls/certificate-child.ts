// Prints a self-signed certificate for the key file it is given.
import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { selfSigned } from "./certificate.ts";

process.stdout.write(await selfSigned(createPrivateKey(readFileSync(process.argv[2] ?? ""))));
