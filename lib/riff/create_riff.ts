import { basename, resolve } from "node:path";
import { type EngineClient, openClient } from "../engines/client.ts";
import { EngineError } from "../engines/engine.ts";
import { InputError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import { runLine } from "../session/command_line.ts";
import {
  type ContextFile,
  copyContext,
  readContextFiles,
} from "../session/folder/context_files.ts";
import { createSession } from "../session/folder/create_session.ts";
import { findSession, pathFromSibling } from "../session/folder/find_session.ts";
import type { StartOptions } from "../session/options.ts";
import { play, savedSession } from "../session/play.ts";
import { oneLine } from "../text/phrases.ts";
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
  /** A finished rally, whose topic and open threads become the theme and context. */
  from?: string;
}

/** Checks a request and its engines, and only then makes the session. Returns its folder. */
export async function createRiff(request: RiffRequest, options: StartOptions): Promise<string> {
  const dir = resolve(options.dir ?? ".");
  const client = openClient(dir, options);
  const defaults = client.config.riff;
  const seed = request.from === undefined ? undefined : await seedFromRally(dir, request.from);
  const context = [...readContextFiles(dir, request.context), ...seed?.context ?? []];
  const { names, files } = copyContext(context);
  const settings = validate({
    ...request,
    theme: request.theme ?? seed?.theme,
    engines: request.engines ?? defaults.engines ?? await installedEngines(client, options),
    judge: request.judge ?? defaults.judge,
    context: names,
    from: seed?.from,
  }, { schema: riffSettings, action: "start a riff" });

  const { theme, engines, judge = "none" } = settings;
  const everyone = judge === "none" ? engines : [...engines, judge];
  everyone.forEach((engine) => client.check(engine));
  await Promise.all(everyone.map((engine) => client.preflight(engine)));
  return createSession(dir, { kind: "riff", title: theme, name: options.name, settings, files });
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

async function seedFromRally(
  dir: string,
  reference: string,
): Promise<{ theme: string; context: ContextFile[]; from: string }> {
  const folder = findSession(dir, reference);
  const { rallyFlow } = await import("../rally/rally_flow.ts");
  const { state } = await play(savedSession(folder, rallyFlow), { dir, runMode: "read" });
  const { topic, summary } = state.result ?? {};
  if (!topic || !summary) {
    throw new InputError(
      `Cannot start from ${basename(folder)}: it has no open threads yet. ` +
        `Finish it with: ${runLine(folder, "--retry")}`,
    );
  }
  const threads = summary.openThreads.map((thread) => `- ${oneLine(thread)}\n`).join("");
  const text = `An earlier conversation on "${oneLine(topic)}" left these open:\n\n${threads}`;
  const context = [{ name: "open-threads.md", text }];
  return { theme: topic, context, from: pathFromSibling(dir, folder) };
}
