import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";
import { assetPath } from "../src/assets.ts";
import { GRAMMARS } from "../src/context/languages.ts";
import { RUNTIME } from "../src/context/outliner.ts";

// The two higher qualities take twenty times as long.
const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 22 };

/** Writes tree-sitter's runtime and each grammar into `outDir`, as NAME.wasm.br. */
export async function packGrammars(outDir: string): Promise<void> {
  await mkdir(outDir, { recursive: true });
  const all = Object.entries({ ...GRAMMARS, [RUNTIME]: { wasm: `${RUNTIME}/${RUNTIME}.wasm` } });
  await Promise.all(
    all.map(async ([name, { wasm }]) => {
      const bytes = await readFile(assetPath("node_modules", wasm));
      await writeFile(join(outDir, `${name}.wasm.br`), await promisify(brotliCompress)(bytes, { params }));
    }),
  );
}
