/** What an engine is asked. */
export interface EngineRequest {
  /** The whole prompt. An engine remembers nothing between calls. */
  prompt: string;
  /** A JSON Schema for the reply, when JSON is wanted. The reply is checked again afterwards. */
  schema?: Record<string, unknown>;
  /** The MODEL of `ENGINE@MODEL`, or the one set in riffloop.yaml. */
  model?: string;
  /** The project folder, given only when the engine may read it. */
  repo?: string;
  /** The environment for any program that it starts, if that is not riffloop's own. */
  baseEnv?: Record<string, string>;
  /** Aborts at the deadline, or when the run is cancelled. */
  signal: AbortSignal;
}

/** What an engine answered, and what that used, as far as it says. */
export interface EngineReply {
  text: string;
  model?: string;
  /** Cached tokens included. */
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** Something that answers prompts. */
export interface Engine {
  /** Answers one prompt, or throws an `EngineError`. */
  ask(request: EngineRequest): Promise<EngineReply>;
  /** Throws an `EngineError` if a call could not work. It must be quick and spend no tokens. */
  preflight?(): Promise<void>;
}
