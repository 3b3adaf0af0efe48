import { posix } from "node:path";
import { isSample, reactorOf } from "../../runners/maven.js";
import { upFrom } from "../../runners/project.js";
import { stringsIn, tableAt, tomlOf } from "../toml.js";
import { node } from "./node.js";
import { python } from "./python.js";
import type { Installer } from "./types.js";

const go: Installer = {
  name: "Go",
  program: "go",
  inputs: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  packages: (tree) => tree.packages(/(^|\/)go\.mod$/),
  steps: (dir, { tree }) => (tree.has(dir, "vendor/modules.txt") ? [] : [{ tries: [["go", "mod", "download"]] }]),
  image: () => ["COPY --from=docker.io/library/golang:1-bookworm /usr/local/go /usr/local/go"],
};

/** The tests need the mirror settings too: Cargo files its downloads under the mirror's name. */
const configureCargo = 'mkdir -p "$CARGO_HOME/registry" "$CARGO_HOME/git" && cp "$1" "$CARGO_HOME/config.toml"';

const cargo: Installer = {
  name: "Cargo",
  program: "cargo",
  inputs: /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/,
  packages: (tree) =>
    tree.packages(/(^|\/)Cargo\.toml$/).filter((dir) => {
      const top = upFrom(dir).find((folder) => /^\[workspace[\].]/m.test(tree.text(folder, "Cargo.toml")));
      if (top === undefined || top === dir) return true;
      const excluded = stringsIn(tableAt(tomlOf(tree.text(top, "Cargo.toml")), "workspace").exclude);
      return excluded.some((path) => `${dir}/`.startsWith(posix.join(top, path, "/")));
    }),
  steps: (_dir, { tools }) => [
    { tries: [["sh", "-c", configureCargo, "sh", `${tools}/cargo.toml`]] },
    { tries: [["cargo", "fetch"]] },
  ],
  image: () =>
    ["cargo", "rustup"].map(
      (name) => `COPY --from=docker.io/library/rust:1-bookworm /usr/local/${name} /usr/local/${name}`,
    ),
};

const maven: Installer = {
  name: "Maven",
  program: "mvn",
  inputs: /(^|\/)(pom\.xml|\.mvn\/[^/]*\.(xml|config))$/,
  packages: (tree) =>
    tree
      .packages(/(^|\/)pom\.xml$/)
      .filter((dir) => !isSample(dir) && reactorOf(dir, (folder) => tree.text(folder, "pom.xml")) === dir),
  steps(_dir, { tools }) {
    const mvn = ["mvn", "--batch-mode", "--quiet", "--settings", `${tools}/settings.xml`];
    // Surefire fetches its JUnit provider only once it has found a test class, so ask for a method that none has.
    const noTest = ["-Dtest=*#redhandedNone", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"];
    return [
      {
        tries: [
          [...mvn, "test", "-Dmaven.test.failure.ignore=true", ...noTest],
          [...mvn, "dependency:go-offline"],
        ],
      },
    ];
  },
  image: () => ["RUN apt-get update && apt-get install --yes --no-install-recommends default-jdk-headless maven"],
};

export const installers: Installer[] = [node, python, go, cargo, maven];
