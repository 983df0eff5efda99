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

function isWordLike(piece: string): boolean {
  const vowels = piece.match(/[aeiouy]/gi)?.length ?? 0;
  return piece.length >= 3 && vowels >= piece.length / 4 && !/[^aeiouy]{4}/i.test(piece);
}

/** Whether a value reads as generated: it mixes cases or digits, and most of it cannot be pronounced. */
export function looksRandom(value: string): boolean {
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const wordShare = pieces.filter(isWordLike).join("").length / pieces.join("").length;
  const switches = value.match(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)/g)?.length ?? 0;
  return new Set(value).size >= 9 && switches >= 3 && wordShare < 0.55;
}
