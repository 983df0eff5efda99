import type { Tokens } from "../agent/budget.ts";
import type { Session } from "../agent/session.ts";
import type { ChangedFile } from "../change/change.ts";
import type { Settings } from "../config/settings.ts";
import { relatedGroups } from "./related.ts";
import { highest, RISKS, type Risk } from "./risk.ts";
import { splitUnit, tokensOf, type Unit, unitsOf } from "./units.ts";

export interface Partition {
  units: Unit[];
  risk: Risk;
}

/** About 3,000 lines of diff. Smaller partitions lose the bugs that span files. */
export const PARTITION_TOKENS = 40_000;
const LEAST_PARTITION_TOKENS = 1000;
const PROMPT_TOKENS = 2000;

/** What the briefing may add to the diff. A few lines pushed to code that was reviewed before need less. */
export function contextTokens(units: Unit[], limit: number, isFollowUp = false): number {
  const tokens = tokensOf(units);
  return Math.round(Math.min(4000 + tokens / 8, limit / 2, isFollowUp ? 1200 + 6 * tokens : Infinity));
}

export function roleOf({ risk }: Partition): "main" | "light" {
  return risk === "low" ? "light" : "main";
}

/** What a partition usually takes: two finder calls and a judge's. */
export function expectedTokens(taskTokens: number): { finder: Tokens; judge: Tokens } {
  const request = PROMPT_TOKENS + taskTokens;
  return {
    finder: { input: 2 * request + 3000, output: 4000, cacheRead: request },
    judge: { input: 5000, output: 1500 },
  };
}

export function expectedCost({ budget, gateway }: Session, partition: Partition, taskTokens: number): number {
  const { finder, judge } = expectedTokens(taskTokens);
  return budget.costOf(gateway.profiles[roleOf(partition)], finder) + budget.costOf(gateway.profiles.judge, judge);
}

/** As large as the models' windows allow, and small enough for the cap to finish a few. */
export function partitionLimit({ budget, gateway: { profiles } }: Session): number {
  const limits = [profiles.main, profiles.light].flatMap((profile) => [
    profile.window / 3,
    budget.wholeCap / 10 / budget.costOf(profile, { input: 1, output: 0 }),
  ]);
  return Math.floor(Math.max(LEAST_PARTITION_TOKENS, Math.min(PARTITION_TOKENS, ...limits)));
}

const partitionOf = (units: Unit[]): Partition => ({ units, risk: highest(units.map(({ risk }) => risk)) });

/** Fills partitions in order, to an even size, so that none keeps the others waiting. */
function pack(groups: Partition[], limit: number): Partition[] {
  const total = tokensOf(groups.flatMap(({ units }) => units));
  const even = total / Math.ceil(total / limit);
  const bins: { units: Unit[]; tokens: number }[] = [];
  for (const { units } of groups) {
    const [bin, tokens] = [bins.at(-1), tokensOf(units)];
    if (bin && bin.tokens < even && bin.tokens + tokens <= limit) {
      bin.units.push(...units);
      bin.tokens += tokens;
    } else bins.push({ units: [...units], tokens });
  }
  return bins.map(({ units }) => partitionOf(units));
}

/** Riskiest first. Within a risk, files keep git's order, so a folder's files stay side by side. */
function partitionsOf(units: Unit[], limit: number, lowRiskApart: boolean): Partition[] {
  const groups = relatedGroups(units, limit / 2).map(partitionOf);
  groups.sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));
  return [...Map.groupBy(groups, ({ risk }) => lowRiskApart && risk === "low").values()].flatMap((alike) =>
    pack(alike, limit),
  );
}

/** The same in every shard, each of which keeps its share. All parts of a split file go to one shard. */
function shareOf(partitions: Partition[], { index, total }: NonNullable<Settings["shard"]>): Partition[] {
  let turn = -1;
  return partitions.filter(({ units }, position) => {
    const continues = partitions[position - 1]?.units.at(-1)?.file === units[0]?.file;
    if (!continues) turn++;
    return turn % total === index - 1;
  });
}

export function plan(files: ChangedFile[], limit: number, { lightModel, shard }: Settings): Partition[] {
  const partitions = partitionsOf(unitsOf(files, limit), limit, lightModel !== undefined);
  return shard ? shareOf(partitions, shard) : partitions;
}

/** For a partition that the endpoint found too large. Undefined if it cannot get smaller. */
export function halve({ units }: Partition): { limit: number; halves: Partition[] } | undefined {
  const limit = Math.ceil(tokensOf(units) * 0.55);
  if (limit < LEAST_PARTITION_TOKENS / 2) return undefined;
  const halves = partitionsOf(
    units.flatMap((unit) => splitUnit(unit, limit)),
    limit,
    false,
  );
  return halves.length > 1 ? { limit, halves } : undefined;
}
