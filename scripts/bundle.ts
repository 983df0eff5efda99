// Builds dist/, or the folder given. ncc cannot load TypeScript 7, so tsc compiles first.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { minify } from "@swc/core";
import { packGrammars } from "./pack-grammars.ts";

const ncc = createRequire(import.meta.url)("@vercel/ncc");
const root = dirname(import.meta.dirname);
const compiled = join(root, ".build");
const out = resolve(process.argv[2] ?? join(root, "dist"));

function write(name: string, content: string | Buffer, mode = 0o644): void {
  mkdirSync(dirname(join(out, name)), { recursive: true });
  writeFileSync(join(out, name), content, { mode });
}

// ncc minifies only the entry, not its chunks. ASCII halves the memory that V8 needs for the source.
async function minified(source: string): Promise<string> {
  // V8 compiles a module up front, and so into Node's compile cache, only if it stands in parentheses. A call keeps them.
  const marked = source.replace(/^(\/\*\*\*\/ \d+:\n\/\*\*\*\/ )\(/gm, "$1__eager__(");
  const format = { asciiOnly: true, comments: false } as const;
  return (await minify(marked, { module: true, compress: false, mangle: true, format })).code.replaceAll(
    "__eager__",
    "",
  );
}

// ncc's import() loses the named exports of a built-in that is a function, such as "module", which tree-sitter loads.
function withFunctionModules(runtime: string): string {
  const check = "typeof current == 'object'";
  if (!runtime.includes(check)) throw new Error("ncc's runtime has changed. See whether this mend is still needed.");
  return runtime.replace(check, "Object(current) === current");
}

rmSync(compiled, { recursive: true, force: true });
execFileSync(process.execPath, [join(root, "node_modules", "typescript", "bin", "tsc")], {
  cwd: root,
  stdio: "inherit",
});

const { code, assets } = await ncc(join(compiled, "index.js"), {
  cache: false,
  quiet: true,
  license: "licenses.txt",
  target: "es2022",
  // Nothing is copied beside the code: skills and grammars are read through assetPath.
  filterAssetBase: join(compiled, "none"),
});

rmSync(out, { recursive: true, force: true });
for (const [name, { source }] of Object.entries<{ source: Buffer }>({
  ...assets,
  "index.js": { source: withFunctionModules(code) },
})) {
  // Tree-sitter's runtime ships compressed, with the grammars.
  if (name.endsWith(".wasm")) continue;
  write(name, name.endsWith(".js") ? await minified(source.toString()) : source);
}
for (const name of ["action.js", "cli.js"]) {
  const launcher = readFileSync(join(compiled, "launch", name), "utf8").replace("../index.js", "./index.js");
  write(name, launcher, name === "cli.js" ? 0o755 : 0o644);
}
await packGrammars(join(out, "grammars"));
