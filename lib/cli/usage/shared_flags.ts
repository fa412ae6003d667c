// The flags that both the session commands and the loop commands take.
import type { Flags } from "../command.ts";

/** `--file` */
export const FILE: Flags = { file: { value: "FILE", about: "the script (default: loop.sh)" } };

/** `--force` */
export const FORCE: Flags = {
  force: { about: "overwrite a conflicting hand edit; a backup is kept" },
};

/** `--html` */
export const HTML: Flags = {
  html: { value: "FILE", about: "write it as one self-contained page" },
};

/** `--dry-run` */
export const DRY_RUN: Flags = { "dry-run": { about: "show the change, and write nothing" } };
