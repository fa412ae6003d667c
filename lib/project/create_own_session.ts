import { resolve } from "node:path";
import { InputError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import { createSession } from "../session/create_session.ts";
import type { Flow } from "../session/flow.ts";
import type { StartOptions } from "../session/options.ts";
import { TOOLS } from "./play_session.ts";

/** Makes a session for a script's own flow, and returns its folder. */
export function createOwnSession<Settings>(
  { kind, settings: schema }: Flow<Settings>,
  { settings, dir = ".", name }: StartOptions & { settings: Settings },
): string {
  if (!/^[a-z][a-z0-9-]{0,39}$/.test(kind) || Object.hasOwn(TOOLS, kind)) {
    throw new InputError(
      `Cannot start a flow of kind "${kind}": use lower-case letters, digits and dashes, ` +
        `and none of ${Object.keys(TOOLS).join(", ")}`,
    );
  }
  if (schema) validate(settings, { schema, action: `start ${kind}` });
  const title = Object.values(settings ?? {}).find((value) => typeof value === "string") ?? "";
  return createSession(resolve(dir), { kind, custom: true, title: String(title), name, settings });
}
