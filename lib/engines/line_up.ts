import type { Config } from "../config/config.ts";
import { InputError } from "../errors.ts";
import { didYouMean } from "../text/did_you_mean.ts";
import { agy } from "./agy.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { commandDriver } from "./command.ts";
import type { Driver } from "./driver.ts";
import type { Engine } from "./engine.ts";
import {
  BUILT_IN_TYPES,
  type BuiltInType,
  isBuiltIn,
  nameProblem,
  parseEngineName,
} from "./engine_name.ts";
import { gemini } from "./gemini.ts";
import { GEMINI_MODELS, inModelOrder, refuseAlias } from "./gemini_models.ts";
import { ollama } from "./ollama.ts";
import { relayDriver } from "./relay.ts";

const BUILT_INS: Record<BuiltInType, Driver> = { claude, codex, gemini, agy, ollama };

/** A program that calls the engine on riffloop's behalf. */
export type Relay = "phone-a-friend";

/** What a name such as `qwen` or `claude@opus` stands for. */
interface Player {
  driver: Driver;
  model?: string;
  timeout: number;
}

/**
 * Makes the function that looks a name up. A script's own engines come first, then those of
 * riffloop.yaml, then the built-ins.
 */
export function lineUp(
  config: Config,
  options: { dir: string; own?: Record<string, Engine> },
): (name: string, relay?: Relay) => Player {
  const own = new Map(Object.entries(options.own ?? {}).map(checkedEntry));
  const configured = new Map(Object.entries(config.engines));
  const known = [...new Set([...BUILT_IN_TYPES, ...configured.keys(), ...own.keys(), "manual"])];

  return (name, relay) => {
    const { engine, model: named } = parseEngineName(name);
    const { command, type = engine, models = GEMINI_MODELS, ...settings } =
      configured.get(engine) ?? {};
    const { timeout = config.timeout } = settings;
    const model = named ?? settings.model;

    const custom = own.get(engine) ?? (command && commandDriver(command, options.dir));
    if (custom && relay) {
      throw new InputError(
        `Cannot relay to "${engine}": ${relay} reaches only ${BUILT_IN_TYPES.join(", ")}. ` +
          "Use one of those, or drop the relay.",
      );
    }
    if (custom) return { driver: custom, model, timeout };
    if (!isBuiltIn(type)) {
      throw new InputError(
        `Cannot use engine "${name}": there is no such engine.${didYouMean(engine, known)} ` +
          `The engines are ${known.join(", ")}.`,
      );
    }
    const driver = relay ? relayDriver(BUILT_INS[type], { type, timeout }) : BUILT_INS[type];
    if (type !== "gemini") return { driver, model, timeout };
    const order = model ? [model] : models;
    order.forEach(refuseAlias);
    return { driver: inModelOrder(driver, order), model, timeout };
  };
}

function checkedEntry([name, engine]: [string, Engine]): [string, Driver] {
  const problem = nameProblem(name.toLowerCase());
  if (problem) throw new InputError(`Cannot add an engine: "${name}" ${problem}`);
  return [name.toLowerCase(), engine];
}
