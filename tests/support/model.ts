// A stand-in for a model, whose replies follow from the prompt alone. Import it for an engine in
// this process, or run it as a command: `model.ts NAME`, with the prompt on stdin.
import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";

const hash = (text) => createHash("sha1").update(text).digest("hex").slice(0, 6);

/** What a prompt asks for. */
function kindOf(prompt) {
  if (prompt.startsWith("Your last reply could not be used")) return "correction";
  if (prompt.includes('{"response"')) return "answer";
  if (prompt.includes('{"objection"')) return "objection";
  if (prompt.includes('{"recommendation"')) return "conclusion";
  if (prompt.includes('"open_threads"')) return "summary";
  if (prompt.includes("ANSWER:")) return "turn";
  if (prompt.includes('"clusters"')) return "judge";
  return prompt.includes('"idea_text"') ? "ideas" : "talk";
}

/** The ideas in a judge's prompt. */
export function ideasIn(prompt) {
  return prompt.split("\n").filter((line) => line.startsWith('{"id"')).map((l) => JSON.parse(l));
}

/** A good reply. */
function goodReply(name, prompt) {
  const mark = hash(name + prompt);
  const kind = kindOf(prompt);
  if (prompt.startsWith("## Key objective")) return "<promise>BLOCKED</promise>";
  if (kind === "correction") return goodReply(name, prompt.slice(prompt.indexOf("<request>")));
  if (kind === "turn") return `ANSWER: Answer ${mark}.\nQUESTION: Question ${mark}?`;
  if (kind === "summary") {
    return JSON.stringify({ exchange: 1, why: `Why ${mark}.`, open_threads: ["One?", "Two?"] });
  }
  if (kind === "judge") {
    return JSON.stringify({ clusters: ideasIn(prompt).map(({ id }) => ({ ideas: [id] })) });
  }
  if (kind === "conclusion") return JSON.stringify({ recommendation: `Do ${mark}.` });
  if (kind === "objection") return JSON.stringify({ objection: `But ${mark}.` });
  if (kind === "answer") return JSON.stringify({ response: `Still ${mark}.` });
  if (kind === "talk") return `Talk ${mark}. And then?`;
  const modes = [...prompt.matchAll(/^- (expand|propose|evaluate|subtract):/gm)].map((m) => m[1]);
  const idea = (mode, n) => ({
    mode,
    idea_text: `Idea ${hash(mark + mode + n)} ${hash(n + mode + mark)}`,
    rationale: "Because.",
    connection_to_theme: "Closely.",
  });
  return JSON.stringify({ ideas: modes.flatMap((mode) => [1, 2, 3].map((n) => idea(mode, n))) });
}

/**
 * Engines for this process, and a log of their calls. A script may answer a call itself, or return
 * nothing for the good reply.
 */
export function models(scripts) {
  const calls = [];
  const engine = (name) => ({
    async ask(request) {
      const nth = calls.filter((call) => call.engine === name).length + 1;
      const call = { ...request, engine: name, kind: kindOf(request.prompt), nth };
      calls.push(call);
      const text = await scripts[name]?.(call) ?? goodReply(name, request.prompt);
      return { text, inputTokens: 100, outputTokens: 10, costUsd: 0.25 };
    },
  });
  const engines = Object.fromEntries(Object.keys(scripts).map((name) => [name, engine(name)]));
  return { calls, engines, scripts };
}

/** A riffloop.yaml that defines these engines as commands. Each call adds a line to calls.log. */
export function modelConfig(...names) {
  const program = [Deno.execPath(), "run", "-A", "--no-config", fileURLToPath(import.meta.url)];
  const entries = names.map((name) =>
    `  ${name}: { command: ${JSON.stringify([...program, name])} }`
  );
  return `engines:\n${entries.join("\n")}\n`;
}

if (import.meta.main) {
  const prompt = await new Response(Deno.stdin.readable).text();
  Deno.writeTextFileSync("calls.log", `${Deno.args[0]} ${kindOf(prompt)}\n`, { append: true });
  console.log(goodReply(Deno.args[0], prompt));
}
