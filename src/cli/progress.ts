import { styleText } from "node:util";
import type { createLogUpdate } from "log-update";
import type { Usage } from "../report/report.ts";
import { oneLine } from "../report/safe-text.ts";
import { usageLine } from "../report/wording.ts";
import type { Progress } from "../review/request.ts";
import { plural, truncate } from "../support/text.ts";
import { isLive, SEVERITY_COLORS } from "./terminal.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MILLISECONDS = 100;
const MOST_ROWS = 4;
/** What these tools do shows as findings. */
const BOOKKEEPING = /_finding$|^submit_/;

type PartitionEvent = Extract<Progress, { type: "partition" }>;
type FindingEvent = Extract<Progress, { type: "finding" }>;

function describePartition({ state, paths }: PartitionEvent): string {
  const more = paths.length > 2 ? ` and ${paths.length - 2} more` : "";
  return `${state} ${paths.slice(0, 2).join(", ")}${more}`;
}

function describeFinding({ finding, judged }: FindingEvent): string {
  return `${judged ? finding.severity : "checking"} ${finding.path}:${finding.line} ${finding.title}`;
}

/** Progress on standard error: redrawn in place on a terminal, else a line for each event. */
export class ProgressView {
  readonly #live = isLive(process.stderr);
  readonly #partitions = new Map<number, PartitionEvent>();
  readonly #findings = new Map<string, FindingEvent>();
  #title = "";
  #total = 0;
  #reading = "";
  #usage: Usage | undefined;
  #timer: NodeJS.Timeout | undefined;
  #draw: ReturnType<typeof createLogUpdate> | undefined;

  /** Begins a step that may take a while. */
  step(title: string): void {
    this.#partitions.clear();
    this.#findings.clear();
    this.#total = 0;
    this.#reading = "";
    this.#title = title;
    this.#log(title);
    if (this.#live) this.#timer ??= setInterval(() => this.#redraw(), FRAME_MILLISECONDS).unref();
  }

  /** A line that stays. */
  say(text: string): void {
    this.#draw?.clear();
    process.stderr.write(`${oneLine(text)}\n`);
  }

  readonly onProgress = (event: Progress): void => {
    switch (event.type) {
      case "planned":
        if (event.partitions === 0) return;
        this.step(
          `Reviewing ${plural(event.files, "file")}` +
            (event.partitions > 1 ? ` in ${event.partitions} partitions` : "") +
            (event.unchanged > 0 ? `, ${event.unchanged} more unchanged` : ""),
        );
        this.#total = event.partitions;
        return;
      case "partition":
        this.#partitions.set(event.index, event);
        if (event.state !== "reviewing") this.#reading = "";
        if (this.#total > 1) this.#log(`  ${describePartition(event)}`);
        return;
      case "tool":
        if (BOOKKEEPING.test(event.tool)) return;
        this.#reading = `${event.tool} ${event.subject}`;
        this.#log(`  ${this.#reading}`);
        return;
      case "finding":
        this.#findings.set(`${event.finding.path}:${event.finding.line}`, event);
        if (event.judged) this.#log(`  ${describeFinding(event)}`);
        return;
      case "usage":
        this.#usage = event.usage;
    }
  };

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#draw?.clear();
    this.#draw?.done();
    this.#draw = undefined;
  }

  #log(line: string): void {
    if (!this.#live) process.stderr.write(`${line.startsWith(" ") ? "  " : ""}${oneLine(line)}\n`);
  }

  async #redraw(): Promise<void> {
    const { createLogUpdate } = await import("log-update");
    if (!this.#timer) return;
    this.#draw ??= createLogUpdate(process.stderr, { showCursor: true });
    this.#draw(this.#frame());
  }

  #frame(): string {
    const row = (style: Parameters<typeof styleText>[0], text: string, lead = " "): string => {
      const fitted = truncate(oneLine(text), Math.max((process.stderr.columns || 80) - 3, 2));
      return styleText(style, `${lead} ${fitted}`, { validateStream: false });
    };
    const active = [...this.#partitions.values()].filter(({ state }) => state === "reviewing" || state === "judging");
    const done = this.#total > 1 ? ` (${this.#partitions.size - active.length} done)` : "";
    const findings = [...this.#findings.values()].slice(-MOST_ROWS);
    return [
      row("bold", this.#title + done, SPINNER[Math.floor(Date.now() / FRAME_MILLISECONDS) % SPINNER.length]),
      ...active.slice(0, MOST_ROWS).map((event) => row("reset", describePartition(event))),
      ...(this.#reading ? [row("dim", this.#reading)] : []),
      ...findings.map((event) =>
        row(event.judged ? SEVERITY_COLORS[event.finding.severity] : "dim", describeFinding(event)),
      ),
      ...(this.#usage ? [row("dim", usageLine({ usage: this.#usage }))] : []),
    ].join("\n");
  }
}
