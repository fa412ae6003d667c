import { resolve } from "node:path";
import { openClient, readyEngines } from "../engines/client.ts";
import type { Relay } from "../engines/registry.ts";
import { InputError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import { copyContext, readContextFiles } from "../session/folder/context_files.ts";
import { createSession } from "../session/folder/create_session.ts";
import { momentIn } from "../session/moment.ts";
import type { NewSessionOptions } from "../session/session_state.ts";
import { clampRounds, rallySettings } from "./rally.ts";

/** What a rally is about, and who plays. Defaults come from riffloop.yaml, if it has them. */
export interface RallyRequest {
  topic: string;
  /** From 1 to 6. The default is 3. */
  rounds?: number;
  /** The engine that serves and sums up. The default is `claude`, or else one that is installed. */
  host?: string;
  /** The other engine. The default is `codex`, or else one that is installed. */
  backend?: string;
  /** Files and folders to put in the prompts, relative to the project folder. */
  context?: string[];
  /** Lets the engines read the project. */
  repo?: boolean;
  /** Calls the backend through this relay. */
  relay?: Relay;
}

/** Checks a request and its engines, and only then makes the session. Returns its folder. */
export async function createRally(
  request: RallyRequest,
  options: NewSessionOptions,
): Promise<string> {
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

  [asked.backend, asked.host].forEach((engine) => client.check(engine));
  const say = (message: string): void => options.onEvent?.({ type: "notice", message });
  const { topic, relay } = asked;
  // A relay reaches its backend by itself, so that need not be installed here.
  const named = {
    host: request.host ?? defaults.host,
    backend: request.backend ?? defaults.backend ?? relay,
  };
  const ready = named.host && named.backend ? [] : await readyEngines(client, say);
  const host = named.host ? asked.host : standIn(asked.host, { ready, other: asked.backend });
  const backend = named.backend ? asked.backend : standIn(asked.backend, { ready, other: host });
  await client.preflight(backend, { relay });
  await client.preflight(host);

  const { rounds, notice } = clampRounds(asked.rounds);
  if (notice) say(notice);
  if (host !== asked.host || backend !== asked.backend) {
    say(
      host === backend
        ? `Only ${host} is ready, so it plays both sides, each with a persona of its own.`
        : `Going by what is installed, the host is ${host} and the backend is ${backend}.`,
    );
  }
  const settings = { ...asked, rounds, host, backend };
  // It goes by what was asked for, since which engines are installed may change between a script's runs.
  const identity = [{ ...asked, rounds }, files];
  return createSession(
    { kind: "rally", title: topic, settings, files, identity, begun: await momentIn(dir) },
    { ...options, dir },
  );
}

/** A side's `usual` engine. If that is not ready, it is one that is, and not the `other` side's if possible. */
function standIn(usual: string, { ready, other }: { ready: string[]; other: string }): string {
  if (ready.includes(usual)) return usual;
  return ready.find((engine) => engine !== other) ?? ready[0] ?? usual;
}
