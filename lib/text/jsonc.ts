// JSON with comments and trailing commas.
export * from "npm:jsonc-parser@3.3.1";
