import type { Engine } from "../engines/engine.ts";
import type { SessionEvent } from "./session_state.ts";

/** Where a session lives, and what it may use. */
export interface SessionOptions {
  /** The project folder. The default is the current folder. */
  dir?: string;
  /** Engines of your own, by name, beside the built-in ones and those in riffloop.yaml. */
  engines?: Record<string, Engine>;
  /** Receives progress as it happens. */
  onEvent?(event: SessionEvent): void;
}

/** How to start a session. */
export interface NewSessionOptions extends SessionOptions {
  /** The session folder's name. A name that is taken is refused, unless you ask to `reuse`. */
  name?: string;
  /** Opens the session that an earlier call like this one made, so that a batch can be run again. */
  reuse?: boolean;
}
