import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defined } from "../../contract/options.js";
import { isInside, realPath } from "../../sandbox/files.js";
import { cargoSettings, mavenSettings } from "./build-tools.js";
import { certificateBundle, certificateVariables } from "./certificates.js";
import { fromEnvironment, fromFiles, pick, type Values, xdgConfig } from "./values.js";

/** What an install command is given. */
export interface Settings {
  env: Record<string, string>;
  /** Mirrors that are folders of this machine. */
  readable: string[];
}

/**
 * Carries the user's mirrors, proxies and certificate authorities over to an install, by writing files in `tools`.
 * Only settings that are named here are read, and every address loses its credentials.
 */
export async function carrySettings(tools: string, inContainer: boolean): Promise<Settings> {
  const { cafile, nodedir, ...npm } = npmSettings();
  const { cert, ...pip } = pipSettings();
  const cargo = cargoSettings();
  const bundle = certificateBundle([cafile, cert, cargo.certificates]);
  const write = (name: string, content: string) => {
    writeFileSync(join(tools, name), content);
    return join(tools, name);
  };
  write("cargo.toml", cargo.config);
  write("settings.xml", await mavenSettings());
  const authorities = bundle && write("ca.pem", bundle);
  // The headers in `nodedir` are those of this machine's Node.
  const npmrc = { ...npm, ...(nodedir && !inContainer && { nodedir }), audit: "false", fund: "false" };

  // To npm, `null` and `false` mean no proxy.
  const proxies = Object.fromEntries(Object.entries(npm).filter(([, value]) => value.includes("://")));
  const mirrors: Values = {
    ...pick(process.env, /^(https?|all|no)_proxy$/i),
    // Yarn 2 and later does not read an npmrc, nor uv a pip.conf.
    ...defined({
      YARN_NPM_REGISTRY_SERVER: npm.registry?.replace(/\/$/, ""),
      YARN_HTTP_PROXY: proxies.proxy,
      YARN_HTTPS_PROXY: proxies["https-proxy"] ?? proxies.proxy,
      YARN_ENABLE_STRICT_SSL: npm["strict-ssl"],
      UV_INDEX_URL: pip["index-url"],
      UV_EXTRA_INDEX_URL: pip["extra-index-url"],
      UV_FIND_LINKS: pip["find-links"]?.replaceAll(" ", ","),
      UV_INSECURE_HOST: pip["trusted-host"],
    }),
    ...Object.fromEntries(
      Object.entries(pip).map(([key, value]) => [`PIP_${key.toUpperCase().replaceAll("-", "_")}`, value]),
    ),
    ...pick(process.env, /^UV_(INDEX|INDEX_URL|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|INSECURE_HOST)$/),
    ...goSettings(),
  };
  const lines = Object.entries(npmrc).map(([key, value]) => `${key}=${value}\n`);
  return {
    env: {
      ...mirrors,
      ...(authorities && Object.fromEntries(certificateVariables.map((name) => [name, authorities]))),
      npm_config_userconfig: write("npmrc", lines.join("")),
      GIT_TERMINAL_PROMPT: "0",
    },
    readable: localMirrors(Object.values(pick(mirrors, /^GOPROXY$|_(INDEX|INDEX_URL|FIND_LINKS)$/))),
  };
}

function npmSettings(): Values {
  const variables = fromEnvironment("npm_config_");
  const files = [
    ...["/etc/npmrc", variables.globalconfig ?? join(process.execPath, "../../etc/npmrc")],
    variables.userconfig ?? join(homedir(), ".npmrc"),
  ];
  const wanted = /^((@[\w.-]+:)?registry|(https-|no)?proxy|strict-ssl|cafile|nodedir|disturl|fetch-retries)$/;
  return pick({ ...fromFiles(files, "npm"), ...variables }, wanted);
}

function goSettings(): Values {
  const wanted = /^GO(PROXY|SUMDB|NOSUMDB|NOPROXY|PRIVATE|INSECURE|TOOLCHAIN)$/;
  const files = process.env.GOENV === "off" ? [] : [process.env.GOENV || xdgConfig("go/env")];
  const variables = Object.entries(process.env).filter(([, value]) => value);
  return pick({ ...fromFiles(files, "go"), ...Object.fromEntries(variables) }, wanted);
}

function pipSettings(): Values {
  const files = [
    "/etc/pip.conf",
    join(homedir(), ".pip/pip.conf"),
    xdgConfig("pip/pip.conf"),
    process.env.PIP_CONFIG_FILE,
  ];
  const entries = Object.entries(fromFiles(files, "pip")).map(([key, value]) => [
    key.toLowerCase().replaceAll("_", "-"),
    value,
  ]);
  const wanted = /^((extra-)?index-url|no-index|find-links|trusted-host|proxy|cert|(default-)?timeout|retries)$/;
  return pick({ ...Object.fromEntries(entries), ...fromEnvironment("pip_") }, wanted);
}

function localMirrors(values: string[]): string[] {
  const home = realPath(homedir()) ?? homedir();
  const paths = values.flatMap((value) => value.split(/[\s,|]+/)).map(asPath);
  return [...new Set(paths)].filter((path) => {
    const real = path.startsWith("/") && realPath(path);
    return real && !isInside(home, real);
  });
}

/** uv may put a name before an index. */
function asPath(address: string): string {
  try {
    return fileURLToPath(address.replace(/^[\w-]+=/, ""));
  } catch {
    return address;
  }
}
