// A stdio MCP server with one tool. It describes its process in the file that its argument names.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

writeFileSync(
  process.argv[2],
  JSON.stringify({ pids: [process.pid, process.ppid], variables: Object.keys(process.env) }),
);

const inputSchema = { type: "object", properties: { word: { type: "string" } }, required: ["word"] };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "tiny", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "shout", description: "Shouts a word.", inputSchema }] }),
  "tools/call": (call) => ({
    content: [{ type: "text", text: `${call.arguments.word.toUpperCase()}${process.env.SHOUT_END}` }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const outcome =
    method in results ? { result: results[method](params) } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
