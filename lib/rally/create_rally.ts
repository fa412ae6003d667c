import { resolve } from "node:path";
import { openClient } from "../engines/client.ts";
import type { Relay } from "../engines/registry.ts";
import { InputError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import { copyContext, readContextFiles } from "../session/folder/context_files.ts";
import { createSession } from "../session/folder/create_session.ts";
import type { StartOptions } from "../session/options.ts";
import { clampRounds, rallySettings } from "./settings.ts";

/** What a rally is about, and who plays. Defaults come from riffloop.yaml, if it has them. */
export interface RallyRequest {
  topic: string;
  /** From 1 to 6. The default is 3. */
  rounds?: number;
  /** The engine that serves and sums up. The default is `claude`. */
  host?: string;
  /** The other engine. The default is `codex`. */
  backend?: string;
  /** Files to put in the prompts, relative to the project folder. */
  context?: string[];
  /** Lets the engines read the project. */
  repo?: boolean;
  /** Calls the backend through this relay. */
  relay?: Relay;
}

/** Checks a request and its engines, and only then makes the session. Returns its folder. */
export async function createRally(request: RallyRequest, options: StartOptions): Promise<string> {
  if (Number(Deno.env.get("RIFFLOOP_DEPTH")) > 0) {
    throw new InputError(
      "Cannot start a rally inside another: RIFFLOOP_DEPTH is set. Answer the prompt yourself.",
    );
  }
  const dir = resolve(options.dir ?? ".");
  const client = openClient(dir, options);
  const defaults = client.config.rally;
  const { names, files } = copyContext(await readContextFiles(dir, request.context));
  const asked = validate({
    ...request,
    rounds: request.rounds ?? defaults.rounds,
    host: request.host ?? defaults.host,
    backend: request.backend ?? defaults.backend,
    context: names,
  }, { schema: rallySettings, action: "start a rally" });

  const { topic, host, backend, relay } = asked;
  [backend, host].forEach((engine) => client.check(engine));
  await client.preflight(backend, { relay });
  await client.preflight(host);

  const { rounds, notice } = clampRounds(asked.rounds);
  if (notice) options.onEvent?.({ type: "notice", message: notice });
  const settings = { ...asked, rounds };
  return createSession({ kind: "rally", title: topic, settings, files }, { ...options, dir });
}
