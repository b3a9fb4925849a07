// The page's names for the server's messages. `make test-browser` generates api.d.ts from them.
import type { components } from "./api.js";

type Schemas = components["schemas"];

export type ActMap = Schemas["ActMap"];
export type Ally = Schemas["Ally"];
export type Battle = Schemas["Battle"];
export type Bundle = Schemas["Bundle"];
export type Card = Schemas["Card"];
export type Choice = Schemas["Choice"];
export type Comparison = Schemas["Comparison"];
export type Creature = Schemas["Creature"];
export type Event = Schemas["Event"];
export type Fight = Schemas["Fight"];
export type Find = Schemas["Find"];
export type Floor = Schemas["Floor"];
export type Intent = Schemas["Intent"];
export type Line = Schemas["Line"];
export type MapNode = Schemas["MapNode"];
export type Observation = Schemas["Observation"];
export type Option = Schemas["Option"];
export type Outline = Schemas["Outline"];
export type Party = Schemas["Party"];
export type Potion = Schemas["Potion"];
export type Power = Schemas["Power"];
export type Refusal = Schemas["Refusal"];
export type Relic = Schemas["Relic"];
export type Run = Schemas["Run"];
export type Selection = Schemas["Selection"];
export type Source = Schemas["Source"];
export type Sources = Schemas["Sources"];
export type Taken = Schemas["Taken"];
export type Tip = Schemas["Tip"];
export type Update = Schemas["Update"];
export type View = Schemas["View"];

export type Summary = View["summary"];
export type Child = Node | string | number | null | undefined | false | Child[];
/** The ids of what the decision on show has named, such as a card and its target. */
export type Named = string[];

/** A game or a recording. Without `run`, it is whichever run has that name now. */
export type Name = { name: string; run: string | null };
/** What an address says. `at` is a decision's number, "summary", "last", "end" or empty. */
export type Place = Name & { kind: Source["kind"]; beside: Name | null; at: string };
/** A story as the page knew it at one time. */
export type Told = { update: Update; decisions: Taken[] };
/** One moment of a story. After the last decision, `view` is the latest one. */
export type Shown = Told & { index: number; view: View };
/** What the panels show. */
export type Drawn = { cursor: number | null; isSummary: boolean };
export type Trouble = { status: "waiting" | "unavailable" | "disconnected"; remark: string };
export type GoTo = (index: number) => void;
