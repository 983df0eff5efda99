/** A secret at a place in a text. */
export interface Match {
  kind: string;
  start: number;
  /** Set for a secret of several lines. */
  end?: number;
  /** What to mask wherever it turns up. */
  values: string[];
  /** A password that is an ordinary word is masked only between these. */
  inContext?: { before: string; value: string; after: string };
  /** Known by the name or URL around it, and not by a format of its own. */
  isPassword?: boolean;
  /** Masked to be safe, but not worth a finding. */
  isHarmless?: boolean;
}

const PLACEHOLDER = /example|sample|placeholder|dummy|fake|your|change_?me|redacted|x{6}|0{8}|\*{3}|\.{3}/i;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

/** Whether letters and digits alternate as they do in a generated value, and not as in words or a name. */
export function looksRandom(value: string): boolean {
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const length = pieces.join("").length;
  const numbers = pieces.filter((piece) => /\d/.test(piece)).length;
  return new Set(value).size >= 9 && numbers >= 2 && pieces.length >= 5 && length / pieces.length < 3.4;
}
