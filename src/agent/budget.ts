import { DEFAULT_MAX_COST } from "../config/settings.ts";
import type { Usage } from "../report/report.ts";

/** Dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelProfile {
  id: string;
  window: number;
  maxOutput: number;
  price?: Price;
  /** Takes a reasoning effort. */
  reasons: boolean;
}

/** `input` includes the tokens read from and written to the cache; `output` includes reasoning. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Used extends Tokens {
  calls: number;
  /** In dollars, where the provider says what it took. It counts if it is more than the price gives. */
  billed?: number;
}

export interface Reservation {
  outputTokens: number;
  /** Holds as much again, for a retry of a call whose usage is not yet known. False if that cannot be afforded. */
  repeat(): Promise<boolean>;
  /** Frees the reservation and charges what was used, if anything. Gives the charge. */
  settle(used?: Used): number;
}

interface Held {
  amount: number;
}

const TOKEN_CAP = 1_000_000;
const LEAST_OUTPUT = 1000;
const A_JUDGE_CALL: Tokens = { input: 10_000, output: 2000 };

/** The hard cap on one run's spending: in dollars, or in tokens if a model's price is unknown. */
export class Budget {
  /** The whole run's, over all shards. */
  readonly wholeCap: number;
  readonly isPriced: boolean;
  readonly #cap: number;
  readonly #judgeShare: number;
  readonly #usage = { calls: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  readonly #reservations = new Set<Held>();
  /** The reservations whose call is under way, and so worth waiting for. */
  readonly #inFlight = new Set<Held>();
  readonly #jobs = new Set<Held>();
  #spent = 0;
  #changed = Promise.withResolvers<void>();
  #admissions: Promise<unknown> = Promise.resolve();

  constructor(profiles: { judge: ModelProfile } & Record<string, ModelProfile>, maxCost?: number, shards = 1) {
    const unpriced = Object.values(profiles).find(({ price }) => !price);
    if (unpriced && maxCost !== undefined) {
      throw new Error(
        `"max-cost" needs the price of ${unpriced.id}, which is not known. Set "price" to IN,OUT in dollars per million tokens.`,
      );
    }
    this.isPriced = !unpriced;
    this.wholeCap = unpriced ? TOKEN_CAP : (maxCost ?? DEFAULT_MAX_COST);
    this.#cap = this.wholeCap / shards;
    this.#judgeShare = Math.min(Math.max(this.#cap / 10, this.costOf(profiles.judge, A_JUDGE_CALL)), this.#cap * 0.4);
  }

  get description(): string {
    return this.isPriced ? `$${this.wholeCap}` : "a million tokens";
  }

  usage(): Usage {
    return { ...this.#usage, cost: this.isPriced ? Number(this.#spent.toFixed(8)) : null };
  }

  costOf({ price }: ModelProfile, { input, output, cacheRead = 0, cacheWrite = 0 }: Tokens): number {
    if (!this.isPriced || !price) return input + output;
    const fresh = Math.max(0, input - cacheRead - cacheWrite) * price.input;
    const cached = cacheRead * (price.cacheRead || price.input) + cacheWrite * (price.cacheWrite || price.input);
    return (fresh + cached + output * price.output) / 1e6;
  }

  /**
   * Holds the most that a call can cost. Near the cap it waits for calls in flight, then lowers the output limit.
   * Undefined if the call cannot be afforded. Only a judge may use the share that is kept back.
   */
  async reserve(profile: ModelProfile, most: Tokens, isJudge: boolean): Promise<Reservation | undefined> {
    const held = { amount: 0 };
    const outputTokens = await this.#hold(held, profile, most, isJudge, Math.min(LEAST_OUTPUT, most.output));
    if (!outputTokens) return undefined;
    return {
      outputTokens,
      repeat: async () => {
        this.#inFlight.delete(held);
        this.#announce();
        return (await this.#hold(held, profile, { ...most, output: outputTokens }, isJudge, outputTokens)) > 0;
      },
      settle: (used) => this.#settle(held, profile, used),
    };
  }

  /** Adds one call to `held`, and gives its output limit, or 0 if not even `leastOutput` fits. */
  async #hold(held: Held, profile: ModelProfile, most: Tokens, isJudge: boolean, leastOutput: number): Promise<number> {
    const inputCost = Math.max(
      ...[0, most.input].map((cacheWrite) => this.costOf(profile, { input: most.input, output: 0, cacheWrite })),
    );
    const perOutputToken = this.costOf(profile, { input: 0, output: 1 });
    for (;;) {
      const room = this.#cap - this.#spent - total(this.#reservations) - (isJudge ? 0 : this.#judgeShare) - inputCost;
      const outputTokens =
        room < 0 ? 0 : Math.min(most.output, perOutputToken ? Math.floor(room / perOutputToken) : Infinity);
      if (outputTokens === most.output || this.#inFlight.size === 0) {
        if (outputTokens < leastOutput) return 0;
        held.amount += inputCost + outputTokens * perOutputToken;
        this.#reservations.add(held);
        this.#inFlight.add(held);
        return outputTokens;
      }
      await this.#changed.promise;
    }
  }

  /**
   * Runs a job of several calls once its estimate fits beside the jobs under way, strictly in the order asked.
   * Otherwise many jobs would start near the cap and none would finish.
   */
  async admit<T>(estimate: number, job: () => Promise<T>): Promise<T> {
    const entry = { amount: estimate };
    this.#admissions = this.#admissions.then(async () => {
      while (this.#jobs.size > 0 && this.#spent + total(this.#jobs) + estimate > this.#cap) await this.#changed.promise;
      this.#jobs.add(entry);
    });
    await this.#admissions;
    try {
      return await job();
    } finally {
      this.#jobs.delete(entry);
      this.#announce();
    }
  }

  #settle(held: Held, profile: ModelProfile, used?: Used): number {
    if (!this.#reservations.delete(held)) return 0;
    this.#inFlight.delete(held);
    const charge = used ? Math.max(this.costOf(profile, used), (this.isPriced && used.billed) || 0) : 0;
    this.#spent += charge;
    if (used) {
      this.#usage.calls += used.calls;
      this.#usage.inputTokens += used.input;
      this.#usage.cachedTokens += used.cacheRead ?? 0;
      this.#usage.outputTokens += used.output;
    }
    this.#announce();
    return charge;
  }

  #announce(): void {
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }
}

function total(entries: Set<Held>): number {
  return entries.values().reduce((sum, { amount }) => sum + amount, 0);
}
