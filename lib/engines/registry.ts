import { InputError } from "../errors.ts";
import { didYouMean } from "../text/did_you_mean.ts";
import type { Adapter } from "./adapter.ts";
import { commandAdapter } from "./adapters/command.ts";
import { openaiAdapter } from "./adapters/openai.ts";
import { relayAdapter, RELAYED } from "./adapters/relay.ts";
import { BUILT_IN_NAMES, BUILT_INS } from "./built_ins.ts";
import type { Config } from "./config.ts";
import type { Engine } from "./engine.ts";
import { nameProblem, parseEngineName } from "./engine_name.ts";

/** A program that calls the engine on riffloop's behalf. */
export type Relay = "phone-a-friend";

/** What a name such as `qwen` or `claude@opus` stands for. */
interface ResolvedEngine {
  adapter: Adapter;
  model?: string;
  /** The seconds that it may take to answer. */
  timeout: number;
}

/** The engines of one project: a script's own, then those of riffloop.yaml, then the built-ins. */
export class Registry {
  /** Every name that `resolve` knows. */
  readonly names: string[];
  readonly #timeout: number;
  readonly #own: Map<string, Adapter>;
  readonly #configured: Map<string, Config["engines"][string]>;

  constructor(
    private readonly dir: string,
    { config, own = {} }: {
      config: Pick<Config, "engines" | "timeout">;
      own?: Record<string, Engine>;
    },
  ) {
    this.#timeout = config.timeout;
    this.#own = new Map(Object.entries(own).map(checkedEntry));
    this.#configured = new Map(Object.entries(config.engines));
    this.names = [...new Set([...BUILT_IN_NAMES, ...this.#configured.keys(), ...this.#own.keys()])];
  }

  /** Looks a name up. `options.model` is for a name that has no `@MODEL`. */
  resolve(name: string, options: { relay?: Relay; model?: string } = {}): ResolvedEngine {
    const { relay } = options;
    const { engine, model: named } = parseEngineName(name);
    const { type = engine, ...settings } = this.#configured.get(engine) ?? {};
    const { timeout = this.#timeout } = settings;
    const model = named ?? options.model ?? settings.model;

    const custom = this.#customAdapter(engine);
    const builtIn = BUILT_INS.get(type);
    if (relay && (custom || (builtIn && !RELAYED.includes(type)))) {
      throw new InputError(
        `Cannot relay to "${engine}": ${relay} reaches only ${RELAYED.join(", ")}. ` +
          "Use one of those, or drop the relay.",
      );
    }
    if (custom) return { adapter: custom, model, timeout };
    if (!builtIn) {
      const known = [...this.names, "manual"];
      const hint = engine === "openai"
        ? " For a server, add one of type: openai to riffloop.yaml."
        : didYouMean(engine, known);
      throw new InputError(
        `Cannot use engine "${name}": there is no such engine.${hint} ` +
          `The engines are ${known.join(", ")}.`,
      );
    }
    const adapter = relay ? relayAdapter(builtIn, { type, timeout }) : builtIn;
    const models = model ? [model] : settings.models;
    return { adapter: builtIn.withModels?.(adapter, models) ?? adapter, model, timeout };
  }

  /** What runs one of `names`. Unlike `resolve`, it does not refuse a bad model. */
  adapterOf(engine: string): Adapter {
    const { type = engine } = this.#configured.get(engine) ?? {};
    return this.#customAdapter(engine) ?? BUILT_INS.get(type)!;
  }

  #customAdapter(engine: string): Adapter | undefined {
    const { command, url, ...settings } = this.#configured.get(engine) ?? {};
    return this.#own.get(engine) ?? (command && commandAdapter(command, this.dir)) ??
      (url ? openaiAdapter({ ...settings, url }) : undefined);
  }
}

function checkedEntry([name, engine]: [string, Engine]): [string, Adapter] {
  const problem = nameProblem(name.toLowerCase());
  if (problem) throw new InputError(`Cannot add an engine: "${name}" ${problem}`);
  return [name.toLowerCase(), engine];
}
