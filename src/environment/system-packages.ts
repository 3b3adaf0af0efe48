import { installers } from "./installers/index.js";
import type { Tree } from "./tree.js";

/** Dependencies that compile against a Debian package which the base image lacks. */
const needs: [dependencies: string[], packages: string[]][] = [
  [
    ["canvas", "pycairo", "cairo-sys-rs"],
    ["libcairo2-dev", "libpango1.0-dev", "libgif-dev", "librsvg2-dev"],
  ],
  [["keytar"], ["libsecret-1-dev"]],
  [
    ["node-hid", "libudev-sys", "libusb1-sys"],
    ["libudev-dev", "libusb-1.0-0-dev"],
  ],
  [["python-ldap"], ["libldap2-dev", "libsasl2-dev"]],
  [["pygraphviz"], ["graphviz", "libgraphviz-dev"]],
  [["pyaudio"], ["portaudio19-dev"]],
  [["python-magic"], ["libmagic1"]],
  [["opencv-python"], ["libgl1"]],
  [["pyodbc", "odbc"], ["unixodbc-dev"]],
  [["xmlsec"], ["libxmlsec1-dev"]],
  [["dbus-python", "libdbus-sys"], ["libdbus-1-dev"]],
  [["alsa-sys"], ["libasound2-dev"]],
  [["bindgen", "clang-sys"], ["libclang-dev"]],
  [["cmake", "cmake-js"], ["cmake"]],
  [["prost-build", "tonic-build"], ["protobuf-compiler"]],
  [["gopacket", "pcap"], ["libpcap-dev"]],
];

/** What the manifests imply, and what `apt.txt` or `Aptfile` lists. Only plain package names get through. */
export function systemPackages(tree: Tree): string[] {
  const manifests = installers
    .flatMap(({ inputs }) => tree.matching(inputs))
    .filter((path) => !/\.(tgz|whl)$/.test(path));
  const words = new Set(
    manifests.flatMap(
      (path) =>
        tree
          .text(".", path)
          .toLowerCase()
          .replaceAll("_", "-")
          .match(/[\w-]+/g) ?? [],
    ),
  );
  const implied = needs.flatMap(([names, packages]) => (names.some((name) => words.has(name)) ? packages : []));
  const listed = ["apt.txt", "Aptfile"]
    .flatMap((name) => tree.text(".", name).split("\n"))
    .map((line) => line.trim())
    // To apt-get, a name that ends in a dash is one to remove.
    .filter((line) => /^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/.test(line));
  return [...new Set([...implied, ...listed])].sort();
}
