// Python's requirements files, which may include one another.
import { dirname, join } from "node:path";
import { textIfAny } from "../files/read_text.ts";

const INCLUDE = /^\s*(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(\S+)/gm;

/** Whether a file is a requirements file, going by its name. */
export function isRequirementsFile(path: string): boolean {
  return /(^|\/)requirements[^/]*\.txt$/.test(path);
}

/** Some requirements files under `top`, followed by all that they include. */
export function withIncluded(top: string, files: string[]): string[] {
  const all = new Set(files);
  for (const file of all) {
    for (const [, path] of textIfAny(join(top, file)).matchAll(INCLUDE)) {
      all.add(join(dirname(file), path!));
    }
  }
  return [...all];
}
