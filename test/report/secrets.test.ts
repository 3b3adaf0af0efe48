import { expect, test } from "vitest";
import { reportFormats } from "../../src/contract/result.js";
import { renderReport } from "../../src/report/index.js";
import { findSecrets } from "../../src/report/secret-patterns.js";
import { maskResult, maskSecrets } from "../../src/report/secrets.js";
import { findingLines, summaryLines } from "../../src/report/terminal.js";
import { finding, proven, result } from "./samples.js";

const secret = ["q7Zx", "91kP", "w3Lm"].join("");

test.each([
  ["use(%)", `ghp_${secret.repeat(3)}`],
  ["-%", `AKIA${"Q7".repeat(8)}`],
  ["%", `sk-ant-${secret.repeat(2)}`],
  ["%", `eyJ${secret}.eyJ${secret}.${secret}`],
  ['const apiKey: string = "%";', secret],
  ['{\\"client_secret\\": \\"%\\"}', secret],
  ["if (password === '%')", "swordfish"],
  ['process.env.JWT_SECRET || "%"', "keyboard-cat"],
  ["DB_PASSWORD=%\nPORT=1", secret],
  ["postgres://app:%@db/shop", secret],
  ["Authorization: Bearer %", secret.repeat(2)],
  [`-----BEGIN RSA ${"PRIVATE"} KEY-----\n%\n`, secret.repeat(5)],
])("masks %s", (shape, value) => {
  const masked = maskSecrets(shape.replace("%", value));
  expect(masked).toBe(shape.replace("%", "[masked]"));
  expect(maskSecrets(masked)).toBe(masked);
});

test.each([
  "token = next()",
  'if (token === "identifier")',
  'const tokenType = "utf8string";',
  "login(password=password2, token=self.token1)",
  'password: "Enter your password"',
  'const PASSWORD = "password";',
  "secret = `${prefix}-key`",
  "http://localhost:3000/a@b",
  "task-runner-with-a-long-name-2",
])("leaves %s alone", (text) => expect(maskSecrets(text)).toBe(text));

test("a quoted secret is masked wherever it is repeated, in every output", async () => {
  const quote = `const token = "${secret}";`;
  const leaky = { ...proven, quote, title: `${secret} is public`, patch: { ...proven.patch, diff: `-f(${secret})` } };
  const audit = result({ findings: [leaky, finding({ id: "b", what: `It sends ${secret}.` })] });
  const readSource = () => `${"\n".repeat(7)}${quote}\nsend(\`${secret}\`);`;
  const reports = await Promise.all(reportFormats.map((format) => renderReport(format, audit, { readSource })));
  for (const text of [...reports, summaryLines(audit).join(), findingLines(leaky).join()]) {
    expect(text).toContain("[masked] is public");
    expect(text).not.toContain(secret);
  }
  expect(leaky.quote).toBe(quote);
});

test("a password that is a word is masked in its own finding only, and never in a path", () => {
  const own = finding({ file: "dragon.js", quote: 'password = "dragon"', what: "It is dragon." });
  const [first, second] = maskResult(result({ findings: [own, finding({ what: "A dragon." })] })).findings;
  expect([first.file, first.what, second.what]).toEqual(["dragon.js", "It is [masked].", "A dragon."]);
});

test.each(["eyJ-", "token=", "://a:", "sk-", " ", 'password="'])("a megabyte of %j finishes", (unit) => {
  const text = unit.repeat(1e6 / unit.length);
  expect(maskSecrets(`${text}\ntoken = "${secret}"`).endsWith('\ntoken = "[masked]"')).toBe(true);
});

const pem = `-----BEGIN ${"PRIVATE"} KEY-----\n${secret.repeat(5)}\n`;

test.each([
  ['password = "%"', `it's${secret}`],
  ["\x1b[32m%", `ghp_${secret.repeat(3)}`],
  ["password: \x1b[32m'%'", secret],
  ["Authorization: Basic %", btoa("ada:lovelace")],
  ['"authorization": "bearer %"', secret],
  ["password = %\n", secret],
  ["{ user: ada, password: %, port: 1 }", `${secret}$x`],
  ["DB_PASSWORD=%\nPORT=1", "hunter2"],
  ['password = "%"', `%${secret}s`],
  ['password = "%"', `${secret}password`],
])("also masks %j", (shape, value) => {
  expect(maskSecrets(shape.replace("%", () => value))).toBe(shape.replace("%", "[masked]"));
});

test("secrets keep the places in the list by which a fleet's stored answers name them", () => {
  const [issued, word] = [`ghp_${secret.repeat(3)}`, "dragon"];
  const text = `${pem}${secret}\n-----END\ntoken = "${issued}"\npassword = "${word}"`;
  const found = findSecrets(text).map(({ start, end }) => text.slice(start, end));
  expect(found).toEqual([secret.repeat(5), issued, issued, word, secret]);
});

test("the short last line of a private key is masked", () => {
  expect(maskSecrets(`${pem}${secret}\n-----END`)).toMatch(/KEY-----\n\[masked\]\n\[masked\]\n-----END$/);
});

test.each([
  "http://localhost:3000?email=ada@example.com",
  "Authorization: Basic credentials are sent",
  "Authorization: Bearer accessToken",
  "connect({ token: oauth2Token, secret: this.key2 })",
  "$password = $hash2",
  "DB_PASSWORD=$1\nAPI_KEY=settings.key2\nSECRET=<yours>",
  'const RESET_PASSWORD = "reset-password";',
  '"password="+get(\'a\')+"&"',
  `"SELECT 1 FROM users WHERE password='"+typed+"'"`,
  `"SELECT 1 FROM users WHERE password='".$typed."'"`,
  `password: "#{ENV['DB_PASS']}"`,
  "sign(privateKey: Ed25519PrivateKey, token: IERC20Metadata, secret: Bytes32)",
  "config.PrivateKey = testRSA2048PrivateKey",
  "password = md5hash",
])("also leaves %j alone", (text) => expect(maskSecrets(text)).toBe(text));

test("a password that is a word is masked in a nested finding, and in the source around it", async () => {
  const own = finding({ quote: 'password = "dragon"', what: "It is dragon." });
  expect(maskResult({ targets: [{ findings: [own] }] }).targets[0].findings[0].what).toBe("It is [masked].");
  const readSource = () => `${"\n".repeat(7)}${own.quote}\nlogIn("dragon");`;
  const page = await renderReport("html", result({ findings: [own] }), { readSource });
  expect([page.includes("logIn"), page.includes("dragon")]).toEqual([true, false]);
});
