import { type Interpreter, syntaxCheck } from "./syntax.js";
import type { Toolchain } from "./types.js";

export const php: Toolchain = {
  programs: [{ name: "PHP", program: "php", howToGet: "apt install php-cli, or brew install php" }],
  detect: (project) =>
    project
      .packages(/(?<!\.blade)\.php$/, /^composer\.json$/, ".")
      .map(([dir, files]) => syntaxCheck(interpreter, dir, files)),
};

/** Before 8.3, `php -l` takes one file. It exits 255 for a file that it rejects. */
const lintEach = `
while IFS= read -r file; do
  said=$(php -n -d display_errors=1 -d short_open_tag=0 -l "$file") && continue
  [ $? = 255 ] || exit 1
  printf '%s\\n' "$said"
done <"$1"`;

const interpreter: Interpreter = {
  tool: "php",
  command: "php -l, on each file",
  version: ["php", "-n", "--version"],
  compile: ["sh", "-c", lintEach, "sh"],
  error: /^(?:Parse|Fatal) error: (?<message>.{1,2000}) in (?<file>\.\/.{1,1000}) on line (?<line>\d+)$/gm,
  declarations: { "composer.json": /"php"\s*:\s*"[>=~^ ]*(\d+\.\d+)/ },
  newer: [
    ["8.0", /\?->|\bmatch *\(|\w\|\w|\(\w+: |^\s*(public|protected|private) .*\$\w+.*[,)]/],
    ["8.1", /\b(enum|readonly) |\(\.\.\.\)|= new /],
    ["8.2", /\breadonly (final )?class |\(\w+&\w+\)/],
    ["8.3", /\bconst \??[\w\\|]+ \w+ *=|::\{/],
    ["8.4", /\(set\)|\$\w+( = [^;]*)? \{|unexpected token "->"|unexpected token "\{", expecting "," or ";"/],
    ["8.5", /\|>|\(void\)|\bclone *\(.*,/],
  ],
  older:
    /no longer supported|is not supported|unexpected token "(new|match|fn|readonly)"|Cannot redeclare \w+\(\)$|reserved/,
};
