import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { loadCatalogs } from "../../src/audit/catalogs.js";
import { withoutComments } from "../../src/audit/proof/comments.js";
import { lockFormats } from "../../src/audit/research/formats.js";
import { readLockFiles } from "../../src/audit/research/locks.js";
import { compareVersions } from "../../src/audit/research/versions.js";
import { UsageError } from "../../src/contract/errors.js";
import { anchorQuote, withoutSpace } from "../../src/findings/anchor.js";
import { readDismissals } from "../../src/findings/dismissals.js";
import { readLedger, writeLedger } from "../../src/findings/ledger.js";
import { loadConfig } from "../../src/repo/config.js";
import { applyEdits } from "../../src/repo/edits.js";
import { inspect } from "../../src/repo/inspect.js";
import { safeRelativePath } from "../../src/repo/paths.js";
import { remoteAddress, withoutCredentials } from "../../src/repo/remote.js";
import { decodeText } from "../../src/repo/text.js";
import { globMatcher } from "../../src/repo/tiers.js";
import { walk } from "../../src/repo/walk.js";
import { hunted } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";
import { snapshotOf } from "../support/snapshot.js";

const textOf = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 40, size: "max" }).map((chosen) => chosen.join(""));
const code = textOf("a", "b", "f(x)", " ", "\t", "\n", "\n", ";", "é", "价", "😀", "1| ", "...", "//", '"');
const scratch = makeFolder();

function givesResultOrUsageError(work: () => unknown) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
}

test("marked text decodes to itself, whatever its line endings", () =>
  holds(
    fc.property(
      code,
      fc.constantFrom("utf-8", "utf-16le", "utf-16be"),
      fc.constantFrom("\n", "\r\n", "\r"),
      (text, encoding, eol) => {
        expect(decodeText(iconv.encode(`\uFEFF${text.replaceAll("\n", eol)}`, encoding))).toMatchObject({
          text,
          encoding,
        });
      },
    ),
  ));

test("any bytes get a fate, and text has as many lines as it is shown with", () =>
  holds(
    fc.property(
      fc.oneof(
        fc.uint8Array(),
        damaged("# coding: gbk\nx = '价格' * 2\n").map((text) => iconv.encode(text, "gbk")),
      ),
      (bytes) => {
        const file = inspect({ path: "a.py", bytes: 0, executable: false }, Buffer.from(bytes), false);
        const text = decodeText(bytes)?.text;
        expect(file.description?.lines).toBe(text === "" ? 0 : text?.replace(/\n$/, "").split("\n").length);
      },
    ),
  ));

test("an edit changes the bytes of its text and no others", () => {
  const scripts = { "utf-8": "é😀价", "utf-16le": "é😀价", gb18030: "价😀À", "euc-jp": "価丂é", shift_jis: "価ソｱ" };
  const cases = fc.constantFrom(...Object.keys(scripts)).chain((encoding) => {
    const part = textOf("a", " ", "\n", ...scripts[encoding]);
    return fc.tuple(fc.constant(encoding), part, part, part, fc.constantFrom("\n", "\r\n"));
  });
  return holds(
    fc.asyncProperty(cases, async ([encoding, head, replace, tail, eol]) => {
      const header = `${encoding === "utf-16le" ? "\uFEFF" : ""}# coding: ${encoding}\n${[...scripts[encoding]][0]}\n`;
      const fileWith = (middle: string) =>
        iconv.encode(`${header}${head}${middle}${tail}`.replaceAll("\n", eol), encoding);
      fc.pre(decodeText(fileWith("OLD")).encoding === encoding);
      const outcome = await applyEdits([{ file: "a", find: "OLD", replace }], async () => fileWith("OLD"));
      expect(outcome.files.get("a")).toEqual(fileWith(replace));
      if (encoding === "utf-8")
        expect(applyPatch(String(fileWith("OLD")), outcome.diff)).toBe(String(fileWith(replace)));
    }),
  );
});

test("a safe path stays inside the repository, out of git's folder, and is safe again", () =>
  holds(
    fc.property(textOf("a", "/", "/", "\\", "..", ".", ".git", "C:", " "), (path) => {
      const safe = safeRelativePath(path);
      if (safe === undefined) return;
      expect(join("/root", safe)).toBe(`/root/${safe}`);
      expect([safe.split("/").includes(".git"), safeRelativePath(safe)]).toEqual([false, safe]);
    }),
  ));

test("an address keeps no password, and is never an option", () =>
  holds(
    fc.property(
      textOf("x", "/", ":", "%40", "#", "?", "7"),
      damaged("git@host:a.git", "ssh://host/-a", "-a"),
      (odd, address) => {
        expect(withoutCredentials(`at ${["https://me", `word${odd}@host/r`].join(":")} now`)).toBe(
          "at https://host/r now",
        );
        givesResultOrUsageError(() => expect(remoteAddress(address, "/root")).not.toMatch(/^-/));
      },
    ),
  ));

test("patterns choose the files that git would ignore, and any pattern compiles", () => {
  const paths = ["a/b/c.js", "a/c.js", "b/a", "c.js", "(g)/a/c.ts", "g/c.ts", "a/.d/c.js"];
  const root = makeRepository();
  writeFiles(root, Object.fromEntries(paths.map((path) => [path, ""])));
  const names = fc.array(fc.constantFrom("a", "b", "*", "*.js", "c.?s", "(g)"), { minLength: 1, maxLength: 3 });
  return holds(
    fc.property(
      fc.constantFrom("", "/", "**/"),
      names,
      fc.constantFrom("", "/"),
      damaged("a/{b,c}/**/[x]@(y|z)"),
      (start, parts, end, odd) => {
        const glob = start + parts.join("/") + end;
        const ignored = git(root, "ls-files", "--others", "--ignored", `--exclude=${glob}`).split("\n").filter(Boolean);
        expect(paths.filter(globMatcher([glob])).sort()).toEqual(ignored.sort());
        expect(globMatcher([odd])("a/b")).toBeTypeOf("boolean");
      },
    ),
    60,
  );
});

test("a plain folder's nested .gitignore files leave what git's would", () => {
  const root = makeRepository();
  writeFiles(root, { "a/b/c.js": "", "a/b/b/d.log": "", "a/[x]/c.js": "", "a/c.js": "", "b/c.js": "" });
  const rule = fc.tuple(fc.constantFrom("", "!"), fc.constantFrom("b/", "/b", "*.log", "c.js", "a/b", "\\[x]", "*/"));
  const rules = fc.array(rule, { maxLength: 3 }).map((some) => some.map((each) => `${each.join("")}\n`).join(""));
  const agrees = (outer: string, inner: string) => {
    writeFiles(root, { ".gitignore": outer, "a/.gitignore": inner });
    const left = git(root, "ls-files", "--others", "--exclude-standard").split("\n");
    expect(walk(root, "").paths.sort()).toEqual(left.sort());
  };
  agrees("b/\n*.log\n", "!/b\n");
  return holds(fc.property(rules, rules, agrees), 40);
});

test("git's listings give back any file name, from a work tree and from a branch", () => {
  const name = textOf("a", " ", "\t", "\n", '"', "-", "é", "?? ", "160000 ").map((text) => `${text}.js`);
  return holds(
    fc.asyncProperty(
      fc.uniqueArray(
        name.filter(({ length }) => length < 100),
        { minLength: 1, maxLength: 20 },
      ),
      async (names) => {
        const root = makeRepository();
        const listed = async (scope) => (await snapshotOf(root, scope)).files.map(({ path }) => path);
        writeFiles(root, Object.fromEntries(names.map((path) => [path, path])));
        const untracked = await listed({});
        commitAll(root);
        expect([untracked, await listed({}), await listed({ branch: "main" })]).toEqual(
          Array(3).fill(names.toSorted()),
        );
      },
    ),
    3,
  );
});

test("any part of a file is anchored, at lines that hold it", () =>
  holds(
    fc.property(code, code, code, fc.integer({ min: -1, max: 30 }), (head, quote, tail, line) => {
      const text = head + quote + tail;
      const anchor = anchorQuote(text, quote.replaceAll("\t", "  "), line);
      fc.pre(quote.trim() !== "");
      expect(withoutSpace(anchor.quote)).toBe(withoutSpace(quote));
      expect(
        text
          .split("\n")
          .slice(anchor.startLine - 1, anchor.endLine)
          .join("\n"),
      ).toContain(anchor.quote);
    }),
  ));

test("a change to a comment is not code, and a change to anything else is", () => {
  const javascript = ["a = b / c;", "f(/[/*]'/);", "g(\"//\", '/*');", "h(`\n// x\n`);", "/* it's */", "// don't `"];
  const python = ["a = b // c", "f('#', \"'''\")", 'g(\n    """\n    # x\n    """\n)', '"""Doc."""', "# don't ("];
  const cases = fc
    .constantFrom(["javascript", javascript, "//"], ["python", python, "#"])
    .chain(([language, lines, mark]) => {
      const some = fc.array(fc.constantFrom(...lines)).map((chosen) => chosen.join("\n"));
      return fc.tuple(fc.constant(language), fc.constant(mark), some, some);
    });
  return holds(
    fc.property(cases, ([language, mark, head, tail]) => {
      const around = (line: string) => withoutComments(`${head}\n${line}\n${tail}`, language);
      expect(around(`run() ${mark} old`)).toBe(around(`run() ${mark} new`));
      expect(around("old()")).not.toBe(around("fresh()"));
      expect(around(`run("${mark} old")`)).not.toBe(around(`run("${mark} new")`));
    }),
  );
});

test("versions sort as SemVer, Go and PEP 440 order them", () => {
  const orders = [
    "1.0.0-0.3.7 1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0+b 1.10.0",
    "1.2.3 1.2.4-0.20200101000000-abcdef123456 1.2.4-0.20210101000000-0123456789ab v1.2.4",
    "1.0.dev1 1.0a1.dev2 1.0a1 1.0b2 1.0rc1 1.0 1.0.post1 1.0.1",
  ].map((order) => order.split(" "));
  const shuffles = fc
    .constantFrom(...orders)
    .chain((order) => fc.tuple(fc.constant(order), fc.shuffledSubarray(order)));
  return holds(
    fc.property(shuffles, ([order, some]) => {
      expect(some.toSorted(compareVersions)).toEqual(order.filter((version) => some.includes(version)));
    }),
  );
});

const lockFiles: Record<string, (name: string, version: string) => string> = {
  "package-lock.json": (name, version) =>
    JSON.stringify({ lockfileVersion: 3, packages: { [`node_modules/${name}`]: { version } } }),
  "pnpm-lock.yaml": (name, version) => `lockfileVersion: '9.0'\npackages:\n  '${name}@${version}':\n    dev: true\n`,
  "yarn.lock": (name, version) => `"${name}@^1":\n  version "${version}"\n`,
  "uv.lock": (name, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n`,
  "Pipfile.lock": (name, version) => JSON.stringify({ _meta: {}, default: { [name]: { version: `==${version}` } } }),
  "requirements.txt": (name, version) => `# Pinned.\n${name}[extra]==${version} ; os_name == "nt"\n`,
  "Cargo.lock": (name, version) =>
    `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "sparse+https://index.crates.io/"\n`,
  "go.mod": (name, version) => `module m\nrequire (\n\t${name} v${version} // indirect\n)\n`,
  "Gemfile.lock": (name, version) => `GEM\n  specs:\n    ${name} (${version})\n`,
  "composer.lock": (name, version) => JSON.stringify({ packages: [{ name, version: `v${version}` }] }),
};
const lockFile = fc.constantFrom(...Object.keys(lockFiles));

test("each lock format gives back the pin that was written in it", () =>
  holds(
    fc.asyncProperty(
      lockFile,
      fc.stringMatching(/^[a-z][a-z0-9]{0,8}(-[a-z0-9]{1,5})?$/),
      fc.stringMatching(/^\d{1,3}(\.\d{1,3}){2}$/),
      async (path, name, version) => {
        const { read } = lockFormats.find(({ file }) => file.test(path));
        expect(await read(lockFiles[path](name, version))).toEqual([{ name, version }]);
      },
    ),
  ));

test("a damaged lock file gives only plain versions, and never an error", () =>
  holds(
    fc.asyncProperty(
      lockFile.chain((path) => fc.tuple(fc.constant(path), damaged(lockFiles[path]("left-pad", "1.2.3")))),
      async ([path, text]) => {
        writeFileSync(join(scratch, path), text);
        const { locked } = await readLockFiles({ dir: scratch, files: [], skipped: [{ path, reason: "lock file" }] });
        for (const pin of locked) expect(`${pin.package} ${pin.version}`).toMatch(/ v?\d\S*$/);
      },
    ),
  ));

const finding = { ...hunted("a.js", 1, "a"), id: "0123abcd", tags: [], source: "hunter", status: "confirmed" };

test("a ledger gives back any text", () =>
  holds(
    fc.property(fc.string({ unit: "binary", minLength: 1 }), (what) => {
      writeLedger(join(scratch, "ledger"), [{ ...finding, what }, finding]);
      expect(readLedger(join(scratch, "ledger"))).toEqual([{ ...finding, what }, finding]);
    }),
    50,
  ));

test.each([
  ["findings.jsonl", JSON.stringify(finding), (path) => readLedger(path)],
  [
    "redhanded.dismissed.json",
    JSON.stringify({ version: 1, dismissed: [{ ...finding, why: "", date: "" }] }),
    () => readDismissals(scratch),
  ],
  [
    "redhanded.config.json",
    '{"report":"out/a.md","catalogs":["a"],"agent":1,"exclude":["*"]}',
    () => loadConfig(scratch),
  ],
  [
    "catalog.md",
    "---\nid: a\nversion: 1\nlanguages: [any]\nsinks:\n  - { name: b, pattern: 'c(d)+' }\n---\n- Entry.\n",
    (path) => loadCatalogs({ dir: scratch }, [path]).sinksIn({ path: "a", kind: "source" }, "cd"),
  ],
])("a damaged %s is read or refused", (name, sample, read) =>
  holds(
    fc.property(damaged(sample), (text) => {
      writeFileSync(join(scratch, name), text);
      givesResultOrUsageError(() => read(join(scratch, name)));
    }),
    40,
  ),
);
