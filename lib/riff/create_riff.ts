import { resolve } from "node:path";
import { type EngineClient, openClient } from "../engines/client.ts";
import { EngineError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import { copyContext, newContext, readContextFiles } from "../session/folder/context_files.ts";
import { createSession } from "../session/folder/create_session.ts";
import { findSession, pathFromSibling } from "../session/folder/find_session.ts";
import type { StartOptions } from "../session/options.ts";
import { riffSettings } from "./settings.ts";
import type { RoundMode } from "./terms.ts";

const USUAL_ENGINES = ["claude", "codex", "agy"];

/** What a riff is about, and who takes part. Defaults come from riffloop.yaml, if it has them. */
export interface RiffRequest {
  /** It can be left out when `from` is given. */
  theme?: string;
  /** The first round's mode. The default is `expand`. */
  mode?: RoundMode;
  /** The default is those of claude, codex and agy that are installed, or else `manual`. */
  engines?: string[];
  /** An engine, or `none`. The default is the first usable engine, Claude preferred. */
  judge?: string;
  personas?: string[];
  /** Files to put in the prompts, relative to the project folder. */
  context?: string[];
  /** Lets the engines read the project. */
  repo?: boolean;
  /** A rally or a riff to go on from. Its subject, its files and what was said in it are carried over. */
  from?: string;
}

/** Checks a request and its engines, and only then makes the session. Returns its folder. */
export async function createRiff(request: RiffRequest, options: StartOptions): Promise<string> {
  const dir = resolve(options.dir ?? ".");
  const client = openClient(dir, options);
  const defaults = client.config.riff;
  const source = request.from === undefined ? undefined : findSession(dir, request.from);
  const seed = source ? await (await import("./seed.ts")).seedFrom(source, dir) : undefined;
  const given = await readContextFiles(dir, request.context);
  const { names, files } = copyContext([...given, ...newContext(seed?.context ?? [], given)]);
  const settings = validate({
    ...request,
    theme: request.theme ?? seed?.theme,
    engines: request.engines ?? defaults.engines ?? await installedEngines(client, options),
    judge: request.judge ?? defaults.judge,
    personas: request.personas ?? seed?.personas,
    context: names,
    from: source && pathFromSibling(dir, source),
  }, { schema: riffSettings, action: "start a riff" });

  const { theme, engines, judge = "none" } = settings;
  const everyone = judge === "none" ? engines : [...engines, judge];
  everyone.forEach((engine) => client.check(engine));
  await Promise.all(everyone.map((engine) => client.preflight(engine)));
  // Which engines are installed may change from one run of a script to the next.
  const identity = [{ ...settings, engines: request.engines }, files];
  return createSession({ kind: "riff", title: theme, settings, files, identity }, {
    ...options,
    dir,
  });
}

async function installedEngines(
  client: EngineClient,
  { onEvent }: StartOptions,
): Promise<string[]> {
  const notice = (message: string): void => onEvent?.({ type: "notice", message });
  const ready = await Promise.all(USUAL_ENGINES.map(async (engine) => {
    try {
      await client.preflight(engine);
      return [engine];
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      if (error.kind !== "not installed") notice(`Leaving out ${engine}. ${error.message}`);
      return [];
    }
  }));
  if (ready.flat().length > 0) return ready.flat();
  notice(`None of ${USUAL_ENGINES.join(", ")} is installed and ready, so this riff uses manual.`);
  return ["manual"];
}
