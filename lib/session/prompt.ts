import { join } from "node:path";
import { InputError } from "../errors.ts";
import { readOptionalText } from "../files/read_text.ts";
import { shownPath } from "../files/shown_path.ts";
import { didYouMean } from "../text/did_you_mean.ts";

/** A prompt whose wording is kept apart from its inputs: only new inputs make a reply stale. */
export interface Prompt {
  inputs: unknown;
  /** The prompt's text, for the project in `dir`. */
  render(dir: string): string | Promise<string>;
}

/** A prompt that may be plain text, as a `Prompt`. */
export function promptOf(prompt: string | Prompt): Prompt {
  return typeof prompt === "string" ? { inputs: prompt, render: () => prompt } : prompt;
}

/** What fills a template's placeholders. */
export type Values = Record<string, string | number | boolean>;

/** `asides` fill placeholders too, but are not inputs: a change to one makes nothing stale. */
export type Template = (values: Values, asides?: Values) => Prompt;

/**
 * Makes prompts from the text of `templates/prompts/<name>.md`, or from the project's own file at
 * that path. `{{key}}` is a value, and `{{#key}}…{{/key}}` is kept unless the value is empty.
 */
export function template(name: string, builtIn: string): Template {
  return (values, asides) => ({
    // Sorted and without empty values, so that a later release can add one and nothing goes stale.
    inputs: Object.keys(values).sort().filter((key) => values[key]).map((k) => [k, values[k]]),
    render(dir) {
      const own = join(dir, "templates", "prompts", `${name}.md`);
      const text = readOptionalText(own) ?? builtIn;
      return fill(text, { values: { ...values, ...asides }, file: shownPath(own) });
    },
  });
}

function fill(text: string, { values, file }: { values: Values; file: string }): string {
  const known = Object.keys(values);
  const valueOf = (key: string): Values[string] => {
    if (known.includes(key)) return values[key]!;
    const hint = /^[#/]/.test(key)
      ? " A section runs from {{#key}} to {{/key}}, and holds no other section."
      : didYouMean(key, known);
    throw new InputError(
      `Cannot use ${file}: {{${key}}} is not a placeholder.${hint} It may use ${known.join(", ")}.`,
    );
  };
  const placeholder = /\{\{\s*([^{}\s]+)\s*\}\}/g;
  return text
    .replace(/\{\{#(\w+)\}\}\n?(.*?)\{\{\/\1\}\}\n?/gs, (_, key: string, body: string) => {
      for (const [, inner] of body.matchAll(placeholder)) valueOf(inner!);
      return valueOf(key) ? body : "";
    })
    .replace(placeholder, (_, key: string) => String(valueOf(key)));
}
