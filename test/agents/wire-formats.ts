// How each provider frames a conversation, a streamed turn and an error.

/** Every turn reports this usage. `input` includes `cached`, and `output` includes `reasoning`. */
export const turnUsage = { input: 1000, cached: 400, output: 50, reasoning: 20 };
const { input, cached, output, reasoning } = turnUsage;

export type Turn =
  | { text: string; stop?: "length" | "refusal" }
  /** Calls the first tool on offer whose name ends with `tool`. */
  | { tool: string; input: unknown };

export interface Conversation {
  prompt: string;
  tools: string[];
  toolResults: string[];
}

type Json = ReturnType<typeof JSON.parse>;

interface WireFormat {
  path: RegExp;
  read(body: Json): Conversation;
  write(turn: Turn, conversation: Conversation, id: string): (object | string)[];
  error(status: number, message: string, code?: string): object;
}

const textOf = (content: Json): string =>
  typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
const userText = (messages: Json[]) =>
  messages.flatMap(({ role, content, parts }) => (role === "user" ? [textOf(content ?? parts)] : [])).join("\n");
const toolNamed = (ending: string, { tools }: Conversation) => tools.find((name) => name.endsWith(ending)) ?? ending;
const openaiError = (_: number, message: string, code?: string) => ({ error: { message, type: code, code } });

/** Claude Code takes a JSON answer as a call to this tool. */
function asStructuredOutput(turn: Turn, { tools }: Conversation): Turn {
  if (!("text" in turn) || turn.stop || !tools.includes("StructuredOutput")) return turn;
  try {
    return { tool: "StructuredOutput", input: JSON.parse(turn.text) };
  } catch {
    return turn;
  }
}

const anthropic: WireFormat = {
  path: /\/messages(\?|$)/,
  read: (body) => ({
    prompt: userText(body.messages),
    tools: (body.tools ?? []).map((tool) => tool.name),
    toolResults: body.messages
      .flatMap((message) => message.content)
      .flatMap((part) => (part.type === "tool_result" ? [textOf(part.content)] : [])),
  }),
  write(given, conversation, id) {
    const turn = asStructuredOutput(given, conversation);
    const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: output };
    const [content_block, delta, stop_reason] =
      "tool" in turn
        ? [
            { type: "tool_use", id: `toolu_${id}`, name: toolNamed(turn.tool, conversation), input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
            "tool_use",
          ]
        : [
            { type: "text", text: "" },
            { type: "text_delta", text: turn.text },
            turn.stop === "length" ? "max_tokens" : (turn.stop ?? "end_turn"),
          ];
    return [
      { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", content: [], usage } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
  error: (_, message, code = "api_error") => ({ type: "error", error: { type: code, message } }),
};

const responses: WireFormat = {
  path: /\/responses$/,
  read: (body) => ({
    prompt: userText(body.input),
    tools: [body, ...body.input]
      .flatMap((holder) => holder.tools ?? [])
      .flatMap((tool) => tool.tools ?? [tool])
      .map((tool) => tool.name ?? tool.type),
    toolResults: body.input.flatMap((item) => (item.type?.endsWith("call_output") ? [textOf(item.output)] : [])),
  }),
  write(turn, conversation, id) {
    const item = responseItem(turn, conversation, id);
    const stop = "text" in turn && turn.stop && (turn.stop === "length" ? "max_output_tokens" : "content_filter");
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: reasoning },
      total_tokens: input + output,
    };
    const response = { id: `resp_${id}`, created_at: 1, model: "mock" };
    return [
      { type: "response.created", response },
      { type: "response.output_item.added", output_index: 0, item },
      ...("text" in turn ? [{ type: "response.output_text.delta", item_id: item.id, delta: turn.text }] : []),
      { type: "response.output_item.done", output_index: 0, item },
      stop
        ? { type: "response.incomplete", response: { ...response, usage, incomplete_details: { reason: stop } } }
        : { type: "response.completed", response: { ...response, usage } },
    ];
  },
  error: openaiError,
};

function responseItem(turn: Turn, conversation: Conversation, id: string) {
  const item = { id: `item_${id}`, status: "completed" };
  if ("text" in turn) {
    return { ...item, type: "message", role: "assistant", content: [{ type: "output_text", text: turn.text }] };
  }
  const call = { ...item, call_id: `call_${id}` };
  const args = JSON.stringify(turn.input);
  if (!conversation.tools.includes("exec")) {
    return { ...call, type: "function_call", name: toolNamed(turn.tool, conversation), arguments: args };
  }
  // Codex's newer models call every tool from a script.
  const name = `ALL_TOOLS.find((tool) => tool.name.endsWith(${JSON.stringify(turn.tool)})).name`;
  return { ...call, type: "custom_tool_call", name: "exec", input: `text(await tools[${name}](${args}));` };
}

const chat: WireFormat = {
  path: /\/chat\/completions$/,
  read: (body) => ({
    prompt: userText(body.messages),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    toolResults: body.messages.flatMap(({ role, content }) => (role === "tool" ? [textOf(content)] : [])),
  }),
  write(turn, conversation, id) {
    const call = "tool" in turn && { name: toolNamed(turn.tool, conversation), arguments: JSON.stringify(turn.input) };
    const [delta, finish_reason] =
      "text" in turn
        ? [{ content: turn.text }, turn.stop === "refusal" ? "content_filter" : (turn.stop ?? "stop")]
        : [{ tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] }, "tool_calls"];
    const usage = {
      prompt_tokens: input,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
      completion_tokens_details: { reasoning_tokens: reasoning },
    };
    return [
      { id, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { id, choices: [{ index: 0, delta: {}, finish_reason }], usage },
      "[DONE]",
    ];
  },
  error: openaiError,
};

const google: WireFormat = {
  path: /:streamGenerateContent/,
  read: (body) => ({
    prompt: userText(body.contents),
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map((tool) => tool.name),
    toolResults: body.contents
      .flatMap((content) => content.parts)
      .flatMap((part) => (part.functionResponse ? [JSON.stringify(part.functionResponse.response)] : [])),
  }),
  write(turn, conversation) {
    const [part, finishReason] =
      "text" in turn
        ? [{ text: turn.text }, { length: "MAX_TOKENS", refusal: "SAFETY" }[turn.stop] ?? "STOP"]
        : [{ functionCall: { name: toolNamed(turn.tool, conversation), args: turn.input } }, "STOP"];
    const usageMetadata = {
      promptTokenCount: input,
      cachedContentTokenCount: cached,
      candidatesTokenCount: output - reasoning,
      thoughtsTokenCount: reasoning,
      totalTokenCount: input + output,
    };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason }], usageMetadata }];
  },
  error: (code, message, status = "UNKNOWN") => ({ error: { code, message, status } }),
};

export const wireFormats = [anthropic, responses, chat, google];
