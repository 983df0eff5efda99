import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import * as z from "zod";
import { openFindings, type Report } from "../report/report.ts";
import { reportSchema } from "../report/schema.ts";
import { withFault } from "../report/verdict.ts";
import type { Memory } from "../review/memory.ts";
import { isSecurity, withholdFromMemory, withholdFromReport } from "./withhold.ts";

const CIPHER = "aes-256-gcm";
const MIN_KEY_LENGTH = 16;

const sealSchema = z.object({ salt: z.string(), iv: z.string(), tag: z.string(), sealed: z.string() });

function encrypt(text: string, secret: string): z.infer<typeof sealSchema> {
  const [salt, iv] = [randomBytes(16).toString("hex"), randomBytes(12).toString("hex")];
  const cipher = createCipheriv(CIPHER, scryptSync(secret, salt, 32), Buffer.from(iv, "hex"));
  const sealed = cipher.update(text, "utf8", "hex") + cipher.final("hex");
  return { salt, iv, sealed, tag: cipher.getAuthTag().toString("hex") };
}

/**
 * A shard's report travels to the merge as an artifact, which in a public repository anyone can download. So the
 * whole report is encrypted under the one secret that both jobs have, inside a copy without the security findings.
 */
export function seal(report: Report, memory: Memory, apiKey = ""): Report {
  const shown = withholdFromReport(report);
  const { shard } = report;
  if (!shard) return shown;
  if (apiKey.length >= MIN_KEY_LENGTH) {
    return { ...shown, shard: { ...shard, memory: encrypt(JSON.stringify(report), apiKey) } };
  }
  if (![...openFindings(report), ...memory.findings].some(isSecurity)) {
    return { ...shown, shard: { ...shard, memory: withholdFromMemory(memory) } };
  }
  return withFault(
    `This shard has security findings and no api-key of ${MIN_KEY_LENGTH} characters or more to encrypt them with. Give the shards and the merge the same key, or audit without shards.`,
    { ...shown, shard: undefined },
  );
}

/** A report that was not sealed comes back as it is. */
export function unseal(report: Report, apiKey = ""): Report {
  const { salt, iv, tag, sealed } = sealSchema.safeParse(report.shard?.memory).data ?? {};
  if (!salt || !iv || !tag || !sealed) return report;
  try {
    const decipher = createDecipheriv(CIPHER, scryptSync(apiKey, salt, 32), Buffer.from(iv, "hex"));
    decipher.setAuthTag(Buffer.from(tag, "hex"));
    return reportSchema.parse(JSON.parse(decipher.update(sealed, "hex", "utf8") + decipher.final("utf8")));
  } catch {
    throw new Error(`Shard ${report.shard?.index} is encrypted. Give the merge the same api-key as the shards.`);
  }
}
