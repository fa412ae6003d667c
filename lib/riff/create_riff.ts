import { resolve } from "node:path";
import { type EngineClient, openClient, readyEngines } from "../engines/client.ts";
import { validate } from "../files/validate.ts";
import { copyContext, newContext, readContextFiles } from "../session/folder/context_files.ts";
import { createSession } from "../session/folder/create_session.ts";
import { findSessions, fromSetting } from "../session/folder/find_session.ts";
import { momentIn } from "../session/moment.ts";
import type { NewSessionOptions } from "../session/session_state.ts";
import { riffSettings } from "./settings.ts";
import type { RoundMode } from "./terms.ts";

/** What a riff is about, and who takes part. Defaults come from riffloop.yaml, if it has them. */
export interface RiffRequest {
  /** It can be left out when `from` is given. */
  theme?: string;
  /** The first round's mode. The default is `expand`. */
  mode?: RoundMode;
  /** One that is named twice has two seats. The default is those that are installed, or else `manual`. */
  engines?: string[];
  /** An engine, or `none`. The default is the first usable engine, Claude preferred. */
  judge?: string;
  personas?: string[];
  /** Files and folders to put in the prompts, relative to the project folder. */
  context?: string[];
  /** Lets the engines read the project. */
  repo?: boolean;
  /** Sessions to go on from. Their subject, their files, their `repo` and what was said are carried over. */
  from?: string | string[];
}

/** Checks a request and its engines, and only then makes the session. Returns its folder. */
export async function createRiff(
  request: RiffRequest,
  options: NewSessionOptions,
): Promise<string> {
  const dir = resolve(options.dir ?? ".");
  const client = openClient(dir, options);
  const defaults = client.config.riff;
  const sources = findSessions(dir, request.from);
  const seeds = await Promise.all(
    sources.map(async (source) => (await import("./seed.ts")).seedFrom(source, dir)),
  );
  const given = await readContextFiles(dir, request.context);
  const { names, files } = copyContext(
    seeds.reduce((held, { context }) => [...held, ...newContext(context, held)], given),
  );
  const from = fromSetting(dir, sources);
  const settings = validate({
    ...request,
    theme: request.theme ?? [...new Set(seeds.map(({ theme }) => theme))].join("; "),
    engines: request.engines ?? defaults.engines ?? await defaultEngines(client, options),
    judge: request.judge ?? defaults.judge,
    personas: request.personas ?? [...new Set(seeds.flatMap(({ personas }) => personas ?? []))],
    context: names,
    repo: request.repo ?? seeds.some(({ repo }) => repo),
    from,
  }, { schema: riffSettings, action: "start a riff" });

  const { theme, engines, judge = "none" } = settings;
  const everyone = [...new Set(judge === "none" ? engines : [...engines, judge])];
  everyone.forEach((engine) => client.check(engine));
  await Promise.all(everyone.map((engine) => client.preflight(engine)));
  const written = { ...settings, from };
  // It goes by what was asked for, since which engines are installed may change between a script's runs.
  const identity = [{ ...written, engines: request.engines, repo: request.repo ?? false }, files];
  return createSession(
    { kind: "riff", title: theme, settings: written, files, identity, begun: await momentIn(dir) },
    { ...options, dir },
  );
}

async function defaultEngines(
  client: EngineClient,
  { onEvent }: NewSessionOptions,
): Promise<string[]> {
  const say = (message: string): void => onEvent?.({ type: "notice", message });
  const ready = await readyEngines(client, say);
  if (ready.length > 1) return ready;
  const [only] = ready;
  say(
    only
      ? `Only ${only} is ready, so it takes two seats, each with a persona of its own.`
      : "No engine is installed and ready, so this riff uses manual.",
  );
  return only ? [only, only] : ["manual"];
}
