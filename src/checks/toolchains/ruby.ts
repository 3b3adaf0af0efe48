import { z } from "zod";
import { commonFormat } from "./messages.js";
import { type Interpreter, syntaxCheck } from "./syntax.js";
import type { Check, Toolchain } from "./types.js";

export const ruby: Toolchain = {
  programs: [
    { name: "Ruby", program: "ruby", howToGet: "https://www.ruby-lang.org/en/documentation/installation/" },
    { name: "RuboCop", program: "rubocop", howToGet: "gem install rubocop" },
  ],
  detect: (project) => [
    ...project
      .packages(/\.(rb|rake)$/, /^Gemfile$|\.gemspec$/, ".")
      .map(([dir, files]) => syntaxCheck(interpreter, dir, files)),
    ...project.packages(/\.(rb|rake)$/, /^\.rubocop\.yml$/).map(([dir]) => rubocop(dir)),
  ],
};

/** Only the first error of a file: the parser's later ones follow from it. Since 3.4 the cause is under a caret. */
const compileEach = String.raw`
File.readlines(ARGV[0], chomp: true).each do |path|
  RubyVM::InstructionSequence.compile(File.binread(path).force_encoding("UTF-8"), path)
rescue SyntaxError => error
  said = error.message.scrub
  cause = said[/^ +\| +\^~* (.+)/, 1]
  puts cause ? "#{said[/\A.*?:\d+:/]} #{cause}" : said.lines.first
rescue ArgumentError => error
  puts "Could not compile #{path} (#{error.message})"
end`;

const interpreter: Interpreter = {
  tool: "ruby",
  command: "ruby: compile each file",
  version: ["ruby", "--version"],
  compile: ["ruby", "-W0", "-EUTF-8", "--disable-gems", "-e", compileEach],
  error: commonFormat,
  declarations: { ".ruby-version": /^(?:ruby-)?(\d+\.\d+)/, Gemfile: /^ruby ["'][>=~ ]*(\d+\.\d+)/m },
  newer: [
    ["2.7", /^\s*in |\(\.\.\.\)|\(\.\.\w/],
    ["3.0", /\bdef [\w.?!]+(\(.*\))? = |, \.\.\.\)| => [[{]/],
    ["3.1", /\w:\s*([,)}]|$)|&\)|\^[(@$]/m],
    ["3.2", /[(, ]\*\*?[,)]/],
    ["4.0", /^\s*(&&|\|\||and |or )/],
  ],
  older: /Invalid (retry|yield)|circular argument|invalid multibyte/,
};

const reportSchema = z.object({
  files: z.array(
    z.object({
      path: z.string(),
      offenses: z.array(
        z.object({ cop_name: z.string(), message: z.string(), location: z.object({ line: z.number() }) }),
      ),
    }),
  ),
});

function rubocop(dir: string): Check {
  const argv = ["rubocop", "--lint", "--format=json", "--cache=false"];
  return {
    tool: "rubocop",
    dir,
    command: argv.join(" "),
    async run(session) {
      await session.run(argv);
      return session.json(reportSchema).files.flatMap(({ path, offenses }) =>
        offenses.map(({ cop_name, message, location }) => ({
          file: session.place(path),
          line: location.line,
          code: cop_name,
          message,
          kind: "lead" as const,
        })),
      );
    },
  };
}
