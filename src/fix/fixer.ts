import { runTests } from "../checks/test-command.ts";
import type { Settings } from "../config/settings.ts";
import type { Problem } from "../report/report.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { messageOf } from "../support/errors.ts";
import { splitLines } from "../support/text.ts";
import type { Proposal } from "./pass.ts";
import { patchOf } from "./patch.ts";
import { applyEdits, type Edit, reversed, rollBack } from "./work-tree.ts";

export interface PassRecord {
  /** The model's account of its edits. */
  summary: string;
  /** Masked. */
  diff: string;
  files: string[];
  /** Why the edits were taken back, if they were. */
  rolledBack?: string;
  /** The end of what the tests printed, if the edits broke them. */
  testOutput?: string;
}

export interface FixerOptions {
  root: string;
  settings: Settings;
  secrets: Secrets;
  signal: AbortSignal;
  /** Stores the patch that undoes all edits so far, in place of the previous one. */
  saveUndo(patch: Buffer): Promise<void>;
  onStep(title: string): void;
}

const TEST_OUTPUT_LINES = 20;

/** Writes each pass whole or not at all, and keeps the undo patch true. */
export class Fixer {
  readonly passes: PassRecord[] = [];
  readonly problems: Problem[] = [];
  readonly notes: string[] = [];
  /** Undefined until the tests have run. */
  testsPass: boolean | undefined;
  readonly #options: FixerOptions;
  #undo: Buffer = Buffer.alloc(0);

  constructor(options: FixerOptions) {
    this.#options = options;
  }

  /** Tells whether the edits stand. */
  async apply({ edits, summary }: Proposal): Promise<boolean> {
    const { root, secrets, signal } = this.#options;
    const diff = await secrets.clean((await patchOf(edits)).toString());
    const pass: PassRecord = { summary, diff, files: edits.map(({ path }) => path) };
    if (edits.length > 0) this.testsPass ??= (await this.#test("Running the tests before the edits"))?.passed;
    signal.throwIfAborted();
    this.passes.push(pass);
    if (edits.length === 0) return false;

    // The way back is stored first, in case the process is killed.
    const earlierUndo = this.#undo;
    await this.#saveUndo(edits, earlierUndo);
    const { written, failure } = await applyEdits(root, edits);
    const fault = failure ?? (await this.#check(pass).catch(messageOf));
    if (fault) this.problems.push({ kind: "fault", message: fault });
    pass.rolledBack ??= fault;
    if (!pass.rolledBack) return true;

    const stuck = await rollBack(root, written);
    for (const { reason } of stuck)
      this.problems.push({ kind: "fault", message: `An edit could not be taken back: ${reason}` });
    await this.#saveUndo(
      stuck.map(({ edit }) => edit),
      earlierUndo,
    );
    return false;
  }

  async #check(pass: PassRecord): Promise<undefined> {
    const tests = await this.#test("Running the tests");
    this.#options.signal.throwIfAborted();
    if (!tests) return;
    if (this.testsPass && !tests.passed) {
      pass.rolledBack = `The tests passed before these edits and ${tests.timedOut ? "timed out" : "fail"} after them.`;
      pass.testOutput = splitLines(tests.output).slice(-TEST_OUTPUT_LINES).join("\n");
      return;
    }
    if (!tests.passed)
      this.notes.push("The tests failed before the edits too, so they cannot tell if one broke something.");
    this.testsPass = tests.passed;
  }

  async #test(title: string): Promise<Awaited<ReturnType<typeof runTests>> | undefined> {
    const { root, settings, secrets, signal, onStep } = this.#options;
    if (!settings.testCommand) return undefined;
    onStep(title);
    return runTests(settings.testCommand, root, { signal, secrets, seconds: settings.timeout });
  }

  /** Pass by pass, newest first, so that what someone else changed in between is no part of it. */
  async #saveUndo(edits: Edit[], earlier: Buffer): Promise<void> {
    const undo = Buffer.concat([await patchOf(edits.map(reversed)), earlier]);
    await this.#options.saveUndo(undo);
    this.#undo = undo;
  }
}
