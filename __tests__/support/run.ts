import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { bareEnv } from "./repo.ts";

export const projectRoot = join(import.meta.dirname, "..", "..");

/** The built bundle's entry, or the source's under FROM_SOURCE, which saves a build while developing. */
export function entryPoint(name) {
  return process.env.FROM_SOURCE
    ? join(projectRoot, "src", "launch", `${name}.ts`)
    : join(projectRoot, "dist", `${name}.js`);
}

export async function runNode(args, { cwd, env = {}, onStart = () => {} } = {}) {
  const child = spawn(process.execPath, args, { cwd, env: { ...bareEnv, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  onStart(child);
  const closed = new Promise((resolve) => child.on("close", resolve));
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
  return { code, stdout, stderr };
}

export function runCli(args, options) {
  return runNode([entryPoint("cli"), ...args], options);
}

/** Runs the CLI with --format json, and adds the parsed report to its result. */
export async function reviewJson(args, options) {
  const result = await runCli([...args, "--format", "json"], options);
  if (!result.stdout) throw new Error(`No report (exit ${result.code}): ${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}
