// Only a child process loads this, so that no daemon keeps the library.
import "reflect-metadata";
import { X509CertificateGenerator } from "@peculiar/x509";
import { createPublicKey, webcrypto } from "node:crypto";
import type { KeyObject } from "node:crypto";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export async function selfSigned(key: KeyObject): Promise<string> {
  const { subtle } = webcrypto;
  const pkcs8 = key.export({ type: "pkcs8", format: "der" });
  const spki = createPublicKey(key).export({ type: "spki", format: "der" });
  // Trust rests on the pinned key alone, so neither the name nor the dates are ever checked.
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=brine",
    notBefore: new Date("2020-01-01"),
    notAfter: new Date("2120-01-01"),
    signingAlgorithm: ALGORITHM,
    keys: {
      privateKey: await subtle.importKey("pkcs8", pkcs8, ALGORITHM, false, ["sign"]),
      publicKey: await subtle.importKey("spki", spki, ALGORITHM, true, ["verify"]),
    },
  });
  return certificate.toString("pem");
}
