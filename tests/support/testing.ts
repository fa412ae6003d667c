// The only importer of `node:test` and `node:assert`, which stand in for `@std/testing`.
export { after, before, describe, it } from "node:test";
export { default as assert } from "node:assert/strict";

/** A test whose whole result is compared with a stored copy. `deno task test -u` updates those. */
export function snapshot(name, produce) {
  Deno.test(name, async (t) => await t.assertSnapshot(await produce()));
}
