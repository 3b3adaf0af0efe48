import { z } from "zod";
import type { Project } from "./project.js";
import type { Session } from "./session.js";
import type { Message, Toolchain } from "./types.js";

const linters = [
  {
    config: /^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/,
    argv: ["eslint", "--format=json", "."],
    read: readEslint,
  },
  {
    config: /^biome\.jsonc?$/,
    argv: ["biome", "lint", "--reporter=github", "--max-diagnostics=1000", "--vcs-enabled=false", "."],
    read: readAnnotations,
  },
  {
    config: /^(\.oxlintrc\.jsonc?|oxlint\.config\.ts)$/,
    argv: ["oxlint", "--format=github", "."],
    read: readAnnotations,
  },
];

/** The linters that the project has configured. */
export const node: Toolchain = {
  programs: [{ name: "Node.js", program: "npm", howToGet: "https://nodejs.org" }],
  detect: (project) =>
    linters.flatMap(({ config, argv, read }) =>
      project.packages(/\.([cm]?[jt]sx?|vue|svelte)$/, config).map(([dir, files]) => ({
        tool: argv[0] ?? "",
        dir,
        command: argv.join(" "),
        async run(session) {
          const own = new Set(files.map(({ path }) => path));
          const { text } = await session.run(argv);
          return read(session, text).map((message) =>
            own.has(message.file ?? "") ? message : { ...message, file: undefined },
          );
        },
      })),
    ),
};

const eslintSchema = z.array(
  z.object({
    filePath: z.string(),
    messages: z.array(z.object({ ruleId: z.string().nullish(), line: z.number().catch(1), message: z.string() })),
  }),
);

function readEslint(session: Session): Message[] {
  return session.json(eslintSchema).flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, line, message }): Message => {
      const file = session.place(filePath);
      const isMissing =
        /no-unresolved$|no-missing-(import|require)$/.test(ruleId ?? "") || message.startsWith("Definition for rule");
      return isMissing ? { kind: "gap", message } : { file, line, code: ruleId ?? undefined, message, kind: "lead" };
    }),
  );
}

/** GitHub's annotations: the one format that both tools keep from release to release. */
function readAnnotations(session: Session, text: string): Message[] {
  return [...text.matchAll(/^::(?:error|warning) (.*?)::(.*)$/gm)].flatMap(([, list = "", message = ""]) => {
    const { file, line, title } = Object.fromEntries(
      list.split(",").map((each) => each.split(/=(.*)/, 2).map(unescaped)),
    );
    if (!file || !/^\d+$/.test(line ?? "")) return [];
    const said = unescaped(message).replace(/^\S+:\d+:\d+: /, "");
    return { file: session.place(file), line: Number(line), code: title, message: said, kind: "lead" };
  });
}

function unescaped(text: string): string {
  return text.replace(/%(25|0A|0D|3A|2C)/g, decodeURIComponent);
}

const table = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.object({ scripts: table, dependencies: table, devDependencies: table });

/** A folder's package.json. One that is missing or broken is empty. */
export function manifestOf(project: Project, dir: string): z.infer<typeof manifestSchema> {
  try {
    return manifestSchema.parse(JSON.parse(project.text(dir, "package.json")));
  } catch {
    return manifestSchema.parse({});
  }
}
