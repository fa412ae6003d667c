// How each provider's API asks and answers. A model's move is one of { text }, { read: PATH },
// { write: PATH }, { shell: COMMAND } or { tool: NAME }.
const USED = { input: 100, cached: 20, output: 7 };
const id = () => crypto.randomUUID().slice(0, 8);

const anthropic = {
  path: /\/v1\/messages$/,
  model: (body) => body.model,
  error: (status, message) => ({
    type: "error",
    error: {
      type: { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error",
      message,
    },
  }),
  events(move, body) {
    const structured = body.tools?.some(({ name }) => name === "StructuredOutput");
    const [name, input] = (move.read && ["Read", { file_path: move.read }]) ||
      (move.write && ["Write", { file_path: move.write, content: "changed" }]) ||
      (move.shell && ["Bash", { command: move.shell }]) ||
      (move.tool && [move.tool, {}]) ||
      (structured && move.text.startsWith("{") && ["StructuredOutput", JSON.parse(move.text)]) ||
      [];
    const [content_block, delta] = name
      ? [
        { type: "tool_use", id: `toolu_${id()}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
      : [{ type: "text", text: "" }, { type: "text_delta", text: move.text }];
    const usage = {
      input_tokens: USED.input - USED.cached,
      cache_read_input_tokens: USED.cached,
      output_tokens: USED.output,
    };
    const message = { id: `msg_${id()}`, role: "assistant", model: body.model, content: [], usage };
    return [
      { type: "message_start", message: { type: "message", ...message } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
  cut: (events) => events.slice(0, 3),
};

const openai = {
  path: /\/responses$/,
  model: (body) => body.model,
  error: (status, message) => ({
    error: { message, code: { 401: "invalid_api_key", 429: "rate_limit_exceeded" }[status] },
  }),
  events(move) {
    // Codex offers one tool, which runs JavaScript that calls the others.
    const patch = `*** Begin Patch\n*** Add File: ${move.write}\n+changed\n*** End Patch\n`;
    const cmd = move.read ? `cat '${move.read}'` : move.shell;
    const call = (move.write && `apply_patch(${JSON.stringify(patch)})`) ||
      (cmd && `exec_command(${JSON.stringify({ cmd, login: false })})`) ||
      (move.tool && `${move.tool}({})`);
    const item = call
      ? {
        type: "custom_tool_call",
        call_id: id(),
        name: "exec",
        input: `text(await tools.${call})`,
      }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: move.text }] };
    const usage = {
      input_tokens: USED.input,
      input_tokens_details: { cached_tokens: USED.cached },
      output_tokens: USED.output,
      total_tokens: USED.input + USED.output,
    };
    return [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: id(), usage } },
    ];
  },
  cut: (events) => events.slice(0, 1),
};

const google = {
  path: /:streamGenerateContent$/,
  model: (_, path) => /models\/([^:]+)/.exec(path)[1],
  error: (code, message) => ({ error: { code, message } }),
  events(move) {
    const [name, args] = (move.read && ["read_file", { file_path: move.read }]) ||
      (move.write && ["write_file", { file_path: move.write, content: "changed" }]) ||
      (move.shell && ["run_shell_command", { command: move.shell }]) ||
      (move.tool && [move.tool, {}]) || [];
    const parts = [name ? { functionCall: { name, args } } : { text: move.text }];
    return [{
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: USED.input,
        cachedContentTokenCount: USED.cached,
        candidatesTokenCount: USED.output,
        totalTokenCount: USED.input + USED.output,
      },
    }];
  },
  cut: ([{ candidates: [{ content }] }]) => [{ candidates: [{ content }] }],
};

// OpenCode, Copilot and pi each have their own names for the same three tools.
const CHAT_TOOLS = {
  read: (path) => ({ read: { path, filePath: path }, view: { path } }),
  write: (path) => ({
    write: { path, filePath: path, content: "changed" },
    create: { path, file_text: "changed" },
  }),
  shell: (command) => ({ bash: { command, description: "A command" } }),
  tool: (name, input = {}) => ({ [name]: input }),
};

const chat = {
  path: /\/chat\/completions$/,
  model: (body) => body.model,
  error: openai.error,
  events(move, { model, messages }) {
    const kind = Object.keys(CHAT_TOOLS).find((kind) => move[kind]);
    const forms = Object.entries(kind ? CHAT_TOOLS[kind](move[kind], move.input) : {});
    const isCopilot = JSON.stringify(messages[0]).includes("GitHub Copilot");
    const [name, input] = forms.at(isCopilot ? -1 : 0) ?? [];
    const call = { name, arguments: JSON.stringify(input) };
    const delta = name
      ? { tool_calls: [{ index: 0, id: `call_${id()}`, type: "function", function: call }] }
      : { content: move.text };
    const usage = {
      prompt_tokens: USED.input,
      prompt_tokens_details: { cached_tokens: USED.cached },
      completion_tokens: USED.output,
      total_tokens: USED.input + USED.output,
    };
    const chunk = { id: id(), object: "chat.completion.chunk", created: 1, model };
    const finish_reason = name ? "tool_calls" : "stop";
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }] },
      { ...chunk, choices: [], usage },
      "[DONE]",
    ];
  },
  cut: (events) => events.slice(0, 1),
};

export const PROTOCOLS = [anthropic, openai, google, chat];
