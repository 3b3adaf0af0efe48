import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { namesIn, textAt } from "../../sandbox/files.js";

export const certificateVariables = [
  ...["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
  ...["PIP_CERT", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO"],
];

/** Every authority that the user named, with the public ones. Only certificates are copied: a PEM file can hold a key. */
export function certificateBundle(named: (string | undefined)[]): string | undefined {
  const folders = process.env.SSL_CERT_DIR?.split(":") ?? [];
  const files = [
    ...named,
    ...certificateVariables.map((name) => process.env[name]),
    ...folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))),
  ];
  const own = files.flatMap((path) => textAt(path).match(certificate) ?? []);
  return own.length > 0 ? `${[...new Set([...own, ...rootCertificates])].join("\n")}\n` : undefined;
}

const certificate = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----/g;
