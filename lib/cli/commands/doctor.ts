import { describeDiagnosis } from "../../project/doctor/describe_diagnosis.ts";
import { diagnose } from "../../project/doctor/diagnose.ts";
import type { Output } from "../command.ts";

/** `riffloop doctor` */
export async function doctor(): Promise<Output> {
  const diagnosis = await diagnose(".");
  return { json: diagnosis, blocks: describeDiagnosis(diagnosis), exitCode: diagnosis.ok ? 0 : 1 };
}
