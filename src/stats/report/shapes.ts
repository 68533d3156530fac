// What the page embeds as JSON for its script. The browser's code imports this file, so it must import nothing of Node.

/** An item that has a panel of its own. */
export interface Selection {
  readonly kind: 'skill' | 'agent' | 'workflow';
  readonly id: string;
}

export interface Row {
  readonly name: string;
  readonly detail: string;
  /** By the table's columns. */
  readonly counts: readonly number[];
  readonly opens?: Selection;
}

export interface Table {
  readonly key: string;
  readonly title: string;
  readonly note?: string;
  readonly columns: readonly string[];
  /** The column by which the rows come sorted, largest first. Without one, they come in an order of their own. */
  readonly sortedBy?: string;
  readonly rows: readonly Row[];
}

/** One line of a panel's list. */
export interface Line {
  readonly text: string;
  readonly note?: string;
  readonly tokens?: number;
  readonly opens?: Selection;
}

export interface Panel extends Selection {
  readonly description: string;
  readonly warning?: string;
  readonly figures: readonly (readonly [label: string, tokens: number, colour: string])[];
  readonly fields: readonly (readonly [label: string, value: string])[];
  readonly lists: readonly (readonly [title: string, lines: readonly Line[]])[];
}

export interface MappedSkill {
  readonly id: string;
  readonly name: string;
  readonly group: string;
  readonly l1: number;
  readonly l2: number;
  readonly l3: number;
}

export interface ReportData {
  readonly skills: readonly MappedSkill[];
  readonly tables: readonly Table[];
  readonly panels: readonly Panel[];
}
