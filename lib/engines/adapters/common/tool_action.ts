// Each agent has its own names for the same few tools, and for their arguments.
import { isMapping } from "../../../files/fields.ts";

const VERBS = Object.entries({
  Run: /^(bash|run_(shell_)?command)$/i,
  Read: /^(read|view)(_file)?$/i,
  Write: /^(write(_to)?(_file)?|create)$/i,
  Edit: /^(edit|(multi_)?replace(_file_content)?)$/i,
  List: /^(ls|list_dir(ectory)?)$/i,
  Glob: /^(glob|find(_by_name)?)$/i,
  Grep: /^grep(_search)?$/i,
});

/** The arguments that say most about a use of a tool, the most telling first. */
const SUBJECTS = [/^command(line)?$/i, /^(pattern|query)$/i, /(path|file)$/i, /^url$/i];

/** A use of a tool in a few words, such as "Run npm test". */
export function toolAction(tool: string, input: unknown): string {
  const verb = VERBS.find(([, names]) => names.test(tool))?.[0] ?? tool;
  const texts = Object.entries(isMapping(input) ? input : {})
    .filter(([, value]) => typeof value === "string");
  const [subject = ""] = SUBJECTS.flatMap((names) =>
    texts.filter(([name]) => names.test(name)).map(([, value]) => value)
  );
  return `${verb} ${subject}`.trim();
}
