import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { carrySettings } from "../../src/environment/settings/index.js";
import { withoutCredentials } from "../../src/environment/settings/values.js";
import { makeFolder } from "../support/folders.js";
import { withoutMachineSettings } from "./support.js";

withoutMachineSettings();

test.each([
  ["https://me:pw@mirror.test/simple", "https://mirror.test/simple"],
  ["https://me:p@s/s,w?rd@mirror.test/", "https://mirror.test/"],
  ["me:pw@proxy.test:3128", "proxy.test:3128"],
  ["https://mirror.test/?token=abc", "https://mirror.test/"],
  ["https://a:b@one.test,https://c@two.test|direct", "https://one.test,https://two.test|direct"],
  ["own=https://a:b@one.test\n  sparse+https://c@two.test/", "own=https://one.test sparse+https://two.test/"],
  ["localhost,.corp.test", "localhost,.corp.test"],
])("%s loses its credentials", (given, expected) => {
  expect(withoutCredentials(given)).toBe(expected);
});

test("mirrors, proxies and authorities carry over, and nothing else does", async () => {
  const secret = ["left", "behind"].join("-");
  const own = "-----BEGIN CERTIFICATE-----\nT3du\n-----END CERTIFICATE-----";
  const home = makeFolder({
    "corp.pem": `${own}\n${secret}\n`,
    ".npmrc": `@corp:registry=https://me:${secret}@npm.test/\n//npm.test/:_authToken=${secret}\nregistry=https://npm.test/\${TOKEN}/\n`,
    ".config/pip/pip.conf": `[global]\nindex_url = https://${secret}@pypi.test/simple\nextra-index-url =\n  https://a:${secret}@one.test\n  https://two.test\nclient-cert = ${secret}\n`,
    ".config/go/env": `GOPROXY=https://a:${secret}@go.test,direct\nGOAUTH=${secret}\n`,
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "corp"\n[registries.corp]\nindex = "sparse+https://crates.test/"\ntoken = "${secret}"\n`,
    ".m2/settings.xml": `<settings><servers><server><password>${secret}</password></server></servers><mirrors><mirror><id>corp</id><url>https://a:${secret}@maven.test/</url><mirrorOf>*</mirrorOf></mirror></mirrors><proxies><proxy><host>proxy.test</host><password>${secret}</password></proxy></proxies></settings>`,
  });
  vi.stubEnv("HOME", home);
  vi.stubEnv("XDG_CONFIG_HOME", undefined);
  vi.stubEnv("HTTPS_PROXY", `http://me:${secret}@proxy.test:3128`);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", join(home, "corp.pem"));
  vi.stubEnv("PIP_FIND_LINKS", home);

  const tools = makeFolder();
  const { env, readable } = await carrySettings(tools, false);
  const files = Object.fromEntries(readdirSync(tools).map((name) => [name, readFileSync(join(tools, name), "utf8")]));
  expect(JSON.stringify([env, files])).not.toContain(secret);
  expect(readable).toEqual([]);
  expect(env).toMatchObject({
    HTTPS_PROXY: "http://proxy.test:3128",
    PIP_INDEX_URL: "https://pypi.test/simple",
    PIP_EXTRA_INDEX_URL: "https://one.test https://two.test",
    UV_INDEX_URL: "https://pypi.test/simple",
    GOPROXY: "https://go.test,direct",
    SSL_CERT_FILE: join(tools, "ca.pem"),
  });
  expect(files.npmrc).toBe("@corp:registry=https://npm.test/\naudit=false\nfund=false\n");
  expect(files["cargo.toml"]).toContain('[registries.corp]\nindex = "sparse+https://crates.test/"\n');
  expect(files["settings.xml"]).toBe(
    "<settings><mirrors><mirror><id>corp</id><url>https://maven.test/</url><mirrorOf>*</mirrorOf></mirror></mirrors><proxies><proxy><host>proxy.test</host></proxy></proxies></settings>",
  );
  for (const certificate of [own, rootCertificates[0]]) expect(files["ca.pem"]).toContain(certificate);
});

test("GOENV replaces Go's default file", async () => {
  const config = makeFolder({ "go/env": "GOPROXY=https://default.test\n", own: "GOPROXY=https://own.test\n" });
  vi.stubEnv("XDG_CONFIG_HOME", config);
  vi.stubEnv("GOENV", join(config, "own"));
  expect((await carrySettings(makeFolder(), false)).env.GOPROXY).toBe("https://own.test");
  vi.stubEnv("GOENV", "off");
  expect((await carrySettings(makeFolder(), false)).env.GOPROXY).toBeUndefined();
});

test("a local extra index is readable, unless it holds the home", async () => {
  const [home, index] = [makeFolder(), makeFolder()];
  vi.stubEnv("HOME", home);
  vi.stubEnv("XDG_CONFIG_HOME", undefined);
  vi.stubEnv("PIP_EXTRA_INDEX_URL", `file://${index} file://${home}`);
  expect((await carrySettings(makeFolder(), false)).readable).toEqual([index]);
});

test("a Maven mirror or proxy whose address names a variable is left out whole", async () => {
  const variable = `\${env.ADDRESS}`;
  const settings = `<settings><mirrors><mirror><id>a</id><url>${variable}</url></mirror></mirrors><proxies><proxy><id>b</id><host>${variable}</host></proxy></proxies></settings>`;
  vi.stubEnv("HOME", makeFolder({ ".m2/settings.xml": settings }));
  const tools = makeFolder();
  await carrySettings(tools, false);
  expect(readFileSync(join(tools, "settings.xml"), "utf8")).toBe(
    "<settings><mirrors></mirrors><proxies></proxies></settings>",
  );
});

test("each tool's own way of writing a setting is read", async () => {
  const mirror = join(makeFolder({ "a b@1/x": "" }), "a b@1");
  const home = makeFolder({
    ".npmrc": "registry=https://npm.test/@corp/ ; ours\nstrict-ssl=false\nproxy=null\nhttps-proxy=http://proxy.test\n",
    ".config/pip/pip.conf": `[global]\nindex-url: ${pathToFileURL(mirror)}\ntrusted-host = a.test\n# and\n  b.test\n`,
    ".config/go/env": "GOPROXY=https://go.test\n",
    ".cargo/config.toml": '[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "vendor"\n',
  });
  for (const [name, value] of Object.entries({ HOME: home, XDG_CONFIG_HOME: undefined, GOPROXY: "" }))
    vi.stubEnv(name, value);
  const tools = makeFolder();
  const { env, readable } = await carrySettings(tools, false);
  expect(readable).toEqual([mirror]);
  expect(env).toMatchObject({
    YARN_NPM_REGISTRY_SERVER: "https://npm.test/@corp",
    YARN_ENABLE_STRICT_SSL: "false",
    UV_INSECURE_HOST: "a.test b.test",
    YARN_HTTPS_PROXY: "http://proxy.test",
    GOPROXY: "https://go.test",
  });
  expect(env.YARN_HTTP_PROXY).toBeUndefined();
  expect(readFileSync(join(tools, "cargo.toml"), "utf8")).not.toMatch(/own|crates-io/);
});
