import { expect, test } from "vitest";
import { readLockFiles } from "../../src/audit/research/locks.js";
import { snapshotOf } from "../support/snapshot.js";

const npm = ["npm @s/b 2.0.0", "npm a 1.0.0"];
const python = ["PyPI zope-interface 5.0"];

test.each<[string, string | Uint8Array, string[]]>([
  [
    "package-lock.json",
    JSON.stringify({
      lockfileVersion: 3,
      packages: {
        "": { name: "own", version: "9.0.0" },
        "packages/own": { version: "9.0.0" },
        "node_modules/own": { link: true },
        "node_modules/alias": { name: "a", version: "1.0.0" },
        "node_modules/alias/node_modules/@s/b": { version: "2.0.0" },
        "node_modules/fork": { version: "3.0.0", resolved: "git+ssh://example.com/fork.git" },
      },
    }),
    npm,
  ],
  [
    "web/npm-shrinkwrap.json",
    '{"lockfileVersion":1,"dependencies":{"x":{"version":"npm:a@1.0.0","dependencies":{"@s/b":{"version":"2.0.0"}}}}}',
    npm,
  ],
  ["pnpm-lock.yaml", "lockfileVersion: 5.4\npackages:\n\n  /a/1.0.0_c@3.0.0:\n    dev: true\n  /@s/b/2.0.0:\n", npm],
  ["pnpm-lock.yaml", "lockfileVersion: '6.0'\npackages:\n  /a@1.0.0(c@3.0.0):\n    dev: true\n  /@s/b@2.0.0:\n", npm],
  [
    "pnpm-lock.yaml",
    "lockfileVersion: '9.0'\r\nimporters:\r\n  .:\r\npackages:\r\n  a@1.0.0:\r\n  '@s/b@2.0.0':\r\n  c@file:c:\r\n",
    npm,
  ],
  [
    "yarn.lock",
    '# yarn lockfile v1\n\n"@s/b@^2.0.0", "@s/b@2":\n  version "2.0.0"\n\n"x@npm:a@^1":\n  version "1.0.0"\n\nfork@me/fork:\n  version "3.0.0"\n',
    npm,
  ],
  [
    "yarn.lock",
    '__metadata:\n  version: 8\n\n"@s/b@npm:^2.0.0, @s/b@npm:2":\n  version: 2.0.0\n\n"a@npm:1":\n  version: 1.0.0\n\n"own@workspace:.":\n  version: 0.0.0-use.local\n',
    npm,
  ],
  [
    "poetry.lock",
    '[[package]]\nname = "Zope.Interface"\nversion = "5.0"\n[[package]]\nname = "fork"\nversion = "1"\n[package.source]\ntype = "git"\n',
    python,
  ],
  [
    "uv.lock",
    '[[package]]\nname = "zope-interface"\nversion = "5.0"\nsource = { registry = "https://example.com" }\n[[package]]\nname = "own"\nversion = "1"\nsource = { editable = "." }\n',
    python,
  ],
  ["Pipfile.lock", '{"_meta":{},"default":{"zope.interface":{"version":"==5.0"}}}', python],
  [
    "requirements/dev.txt",
    "# a==1\n-r base.txt\nzope_interface[x] == 5.0 ; python_version > '3' \\\n  --hash=sha256:00\nb==1.*\nc>=2\n",
    python,
  ],
  ["requirements.txt", Buffer.from("\uFEFFzope.interface==5.0\r\n", "utf16le"), python],
  [
    "Cargo.lock",
    '[[package]]\nname = "own"\nversion = "0.1.0"\n[[package]]\nname = "itoa"\nversion = "1.0.1"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\n',
    ["crates.io itoa 1.0.1"],
  ],
  [
    "go.mod",
    "module m\nrequire x.test/a v1.0.0\nrequire (\n\tx.test/b v1.0.0 // indirect\n\tx.test/own v0.0.0\n)\nexclude (\n\tx.test/c v1.0.0\n)\nreplace x.test/own => ./own\nreplace (\n\tx.test/b v1.0.0 => x.test/fork v1.2.0\n\tx.test/a v0.9.0 => x.test/a v0.9.1\n)\n",
    ["Go x.test/a 1.0.0", "Go x.test/fork 1.2.0"],
  ],
  [
    "Gemfile.lock",
    "PATH\n  specs:\n    own (1.0)\n\nGEM\n  specs:\n    nokogiri (1.13.0-x86_64-linux)\n      racc (~> 1.4)\n    nokogiri (1.13.0)\n",
    ["RubyGems nokogiri 1.13.0"],
  ],
  [
    "composer.lock",
    '{"packages":[{"name":"a/b","version":"v1.2.3"}],"packages-dev":[{"name":"c/d","version":"dev-main"}]}',
    ["Packagist a/b 1.2.3"],
  ],
])("reads %s (%#)", async (path, content, expected) => {
  const { locked } = await readLockFiles(await snapshotOf({ [path]: content }));
  expect(locked.map((entry) => `${entry.ecosystem} ${entry.package} ${entry.version}`)).toEqual(expected);
});
