import { InputError } from "../errors.ts";
import type { Driver } from "./driver.ts";
import { EngineError } from "./engine.ts";
import { UnknownModelError } from "./failure.ts";

/** The models that Gemini tries, in order, unless riffloop.yaml gives others. */
export const GEMINI_MODELS = ["gemini-2.5-flash", "gemini-2.5-pro", "gemini-2.5-flash-lite"];

const ALIAS = /^(auto(-.*)?|pro|flash|flash-lite)$/i;

/** Refuses an alias, which lets the CLI pick the model, at times by a further paid request. */
export function refuseAlias(model: string): void {
  if (!ALIAS.test(model)) return;
  throw new InputError(
    `Cannot use Gemini model "${model}": it is an alias. ` +
      `Give a full name, such as ${GEMINI_MODELS[0]}.`,
  );
}

/** A driver that moves to the next model when one is limited, overloaded or unknown. */
export function inModelOrder(driver: Driver, models: string[]): Driver {
  return {
    ...driver,
    retriesItself: driver.retriesItself || models.length > 1,
    async ask(request) {
      const failures: EngineError[] = [];
      for (const model of models) {
        try {
          return { ...await driver.ask({ ...request, model }), model };
        } catch (error) {
          if (models.length === 1 || !isModelsFault(error)) throw error;
          failures.push(error);
        }
      }
      // A limit on a model that exists says more than the retirement of another.
      const tried = `tried ${models.join(", ")}`;
      const real = failures.find((failure) => !(failure instanceof UnknownModelError));
      if (real) throw new EngineError(real.kind, `${tried}: ${real.message}`);
      const advice = "List current models under engines.gemini.models in riffloop.yaml.";
      throw new UnknownModelError(`${tried}: ${failures[0]?.message}`, advice);
    },
  };
}

function isModelsFault(error: unknown): error is EngineError {
  return error instanceof UnknownModelError ||
    (error instanceof EngineError && ["rate limited", "overloaded"].includes(error.kind));
}
