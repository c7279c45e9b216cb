// Every offset counts UTF-16 units, as JavaScript does.

export type Level = "plain" | "mild" | "strong" | "absurd";
export type Route = "score" | "suggest" | "rewrite";
export type Extent = { start: number; end: number };
export type Edit = Extent & { replacement: string };
export type Flag = Extent & { kind: "literal" | "hyperbole"; advice: string | null };
export type Sentence = Extent & { score: number; skipped: string | null };
export type Analysis = { text: string; score: number; flags: Flag[]; sentences: Sentence[] };

/** Edits of `text` that are made together. */
export type Offer = { text: string; edits: Edit[]; whole: boolean };

/** A range as the engine's records have it. */
export type Ranged = { start_utf16: number; end_utf16: number };
export type Answers = {
  score: {
    score: number;
    spans: (Ranged & Omit<Flag, keyof Extent>)[];
    sentences: (Ranged & Omit<Sentence, keyof Extent>)[];
  };
  suggest: { suggestions: (Ranged & { replacement: string })[]; notice: string | null };
  rewrite: { edits: (Ranged & { replacement: string })[]; left: { phrase: string; reason: string }[] };
};

/** Rejects with a `Failure`. */
export type Ask = <R extends Route>(route: R, body: object, signal: AbortSignal) => Promise<Answers[R]>;

/** Something that is typed in. */
export interface Field {
  element: HTMLElement;
  read(): string;
  selection(): Extent | null;
  rects(extents: Extent[]): DOMRect[][];
  /** Whether the edits would leave the formatting, and all else, as it is. */
  allows(edits: Edit[]): boolean;
  /** As one step of undo. The edits are in order. */
  write(edits: Edit[]): Promise<void>;
}

/** All that the card and the underlines show. */
export type View = {
  open: boolean;
  busy: boolean;
  failed: boolean;
  score: number | null;
  flags: Flag[];
  target: Extent | null;
  selected: boolean;
  level: Level;
  reason: string;
  status: string;
  offers: Offer[];
};

export type Command = { take: number } | { level: Level } | { whole: "up" | "down" };
