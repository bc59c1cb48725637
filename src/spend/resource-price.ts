import type { Basis } from '../model/spend-profile.ts';
import type { Money } from './money.ts';

/** What one resource costs in a month. */
export interface ResourcePrice {
  amount: Money;
  currency: string;
  basis: Basis;
  /** Null for a list price, which holds for any month. */
  month: string | null;
  /** The month is only partly covered. */
  partial: boolean;
}
