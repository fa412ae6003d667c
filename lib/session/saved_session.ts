import { basename } from "node:path";
import { InputError } from "../errors.ts";
import type { Playable } from "./play.ts";
import { readSessionMd } from "./session_md.ts";
import type { Tool } from "./tool.ts";

/** The session in `folder`, ready to be played by `flow`, which must be of its kind. */
export function savedSession<Settings, Result>(
  folder: string,
  flow: Tool<Settings, Result>,
): Playable<Settings, Result> {
  return {
    folder,
    flow,
    settings(): Settings {
      const { kind, settingsFor } = readSessionMd(folder);
      if (kind === flow.kind) return settingsFor(flow);
      throw new InputError(
        `Cannot use ${basename(folder)} here: its kind is ${kind}, and this needs ${flow.kind}`,
      );
    },
  };
}
