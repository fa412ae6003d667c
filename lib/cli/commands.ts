// Every command and flag. It imports no command's code, so `--help` loads none.
import type { Command, Flags } from "./command.ts";
import { LOOP_COMMANDS } from "./usage/loop_commands.ts";
import { SESSION_COMMANDS } from "./usage/session_commands.ts";

/** The flags that every command takes. */
export const COMMON_FLAGS: Flags = {
  dir: { value: "DIR", about: "work in this folder; other paths are relative to it" },
  json: { about: "print one JSON value" },
  help: { about: "show this help" },
};

/** The commands, in the order that help lists them. */
export const COMMANDS: Record<string, Command> = {
  init: {
    about: "add loop.sh, sessions/ and .gitignore lines",
    job: "Set up",
    flags: { skills: { about: "also add three skills, in .claude/ and .agents/" } },
    load: async () => (await import("./commands/set_up.ts")).init,
  },
  ...SESSION_COMMANDS,
  ...LOOP_COMMANDS,
  doctor: {
    about: "check the engines and the configuration",
    job: "Set up",
    load: async () => (await import("./commands/set_up.ts")).doctor,
  },
};
