import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { scratchFolder } from "./programs.mjs";

const EC = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"];

export const openssl = (...args) => execFileSync("openssl", args, { stdio: "pipe" });

/** Gives the paths `cert` and `key`, and the certificate's text as `pem`. */
function make(subject, extensions, args) {
  const folder = scratchFolder();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const added = extensions.flatMap((extension) => ["-addext", extension]);
  openssl("req", "-x509", "-nodes", "-subj", `/CN=${subject}`, "-out", cert, "-keyout", key, ...added, ...args);
  return { cert, key, pem: readFileSync(cert, "utf8") };
}

/** A certificate authority made with OpenSSL, or an intermediate below `parent`. `issue` takes names and addresses. */
export function makeAuthority(parent) {
  const signedBy = (issuer) => (issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : []);
  const authority = make(parent ? "intermediate" : "root", [], [...EC, ...signedBy(parent)]);
  function issue(names, { rsa = false } = {}) {
    const listed = names.map((name) => `${isIP(name) ? "IP" : "DNS"}:${name}`).join();
    const extensions = [`subjectAltName=${listed}`, "basicConstraints=CA:FALSE"];
    return make("server", extensions, [...(rsa ? ["-newkey", "rsa:2048"] : EC), ...signedBy(authority)]);
  }
  return { ...authority, issue };
}
