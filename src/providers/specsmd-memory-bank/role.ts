export const ROLES = ['master', 'inception', 'construction', 'operations'] as const;
export type BankRole = (typeof ROLES)[number];

export interface BankRequest {
  readonly role: BankRole;
  /** The current intent and unit, with or without their numbers. They default to those of an active bolt. */
  readonly intent?: string;
  readonly unit?: string;
}
