// Prints a self-signed certificate for the key file it is given. A child, so that no daemon keeps the library.
import "reflect-metadata";
import { X509CertificateGenerator } from "@peculiar/x509";
import { createPrivateKey, createPublicKey, webcrypto } from "node:crypto";
import { readFileSync } from "node:fs";

const key = createPrivateKey(readFileSync(process.argv[2] ?? ""));
const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const { subtle } = webcrypto;
const pkcs8 = key.export({ type: "pkcs8", format: "der" });
const spki = createPublicKey(key).export({ type: "spki", format: "der" });

// Trust rests on the pinned key alone, so neither the name nor the dates are ever checked.
const certificate = await X509CertificateGenerator.createSelfSigned({
  name: "CN=brine",
  notBefore: new Date("2020-01-01"),
  notAfter: new Date("2120-01-01"),
  signingAlgorithm: algorithm,
  keys: {
    privateKey: await subtle.importKey("pkcs8", pkcs8, algorithm, false, ["sign"]),
    publicKey: await subtle.importKey("spki", spki, algorithm, true, ["verify"]),
  },
});
process.stdout.write(certificate.toString("pem"));
