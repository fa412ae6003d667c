import { shellWord } from "../../lib/text/phrases.ts";
import { ask, diagnose } from "../support/host.ts";
import { scratch } from "../support/scratch.ts";

/** Shell that prints each value as JSON, on a line of its own. */
export const prints = (...values) =>
  `printf '%s\\n' ${values.map((value) => shellWord(JSON.stringify(value))).join(" ")}`;

/**
 * A project on a machine whose PATH holds only `programs`, each a name and its shell code. They
 * log their calls. OLLAMA_HOST is unusable unless `env` gives one.
 */
export function machine(programs, { files = {}, env = {} } = {}) {
  const root = scratch({ "project/notes.txt": "private", "home/.keep": "", "calls/.keep": "" });
  for (const [name, content] of Object.entries(files)) root.write(name, content);
  for (const [name, code] of Object.entries(programs)) {
    const script = `#!/bin/sh
      PATH=${shellWord(Deno.env.get("PATH"))}
      log=${shellWord(root.path("calls"))}/$(ls ${
      shellWord(root.path("calls"))
    } | wc -l | tr -d ' ')
      mkdir -p "$log" && printf '%s\\0' "$@" >"$log/args" && env >"$log/env" && cat >"$log/input"
      ${code}\n`;
    root.write(`bin/${name}`, script, { mode: 0o755 });
  }
  const options = {
    cwd: root.path("project"),
    env: { PATH: root.path("bin"), HOME: root.path("home"), OLLAMA_HOST: "not an address", ...env },
  };
  const call = (number) => {
    const args = root.read(`calls/${number}/args`).split("\0").slice(0, -1);
    const variables = root.read(`calls/${number}/env`).split("\n").map((line) =>
      line.split(/=(.*)/)
    );
    const flag = (name) => args.includes(name) ? args[args.indexOf(name) + 1] : undefined;
    return {
      args,
      flag,
      env: Object.fromEntries(variables),
      input: root.read(`calls/${number}/input`),
    };
  };
  return {
    ...root,
    project: options.cwd,
    ask: (name, call) => ask({ name, ...call }, options),
    diagnose: () => diagnose(options),
    calls: () =>
      [...Deno.readDirSync(root.path("calls"))].slice(1).map((_, number) => call(number)),
  };
}

/** A loopback Ollama that has `models`, and answers a chat with what `chat` returns. */
export function mockOllama({ models = ["first:latest", "second:8b"], chat } = {}) {
  const chats = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/api/version") return Response.json({ version: "0.24.0" });
    if (pathname === "/api/tags") {
      return Response.json({ models: models.map((name) => name.name ? name : { name }) });
    }
    chats.push(await request.json());
    return chat();
  });
  const env = { OLLAMA_HOST: `127.0.0.1:${server.addr.port}` };
  return { env, chats, [Symbol.asyncDispose]: () => server.shutdown() };
}
