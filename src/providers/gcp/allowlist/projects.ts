import * as z from 'zod';

const scopedProjectSchema = z.object({
  id: z.string(),
  number: z.string().nullable(),
  state: z.string().nullable(),
  /** The folders and organisations through which it was listed. Empty when it was listed by itself. */
  within: z.array(z.string()),
});

/** What a Google Cloud source records in its `details`. */
export const gcpDetailsSchema = z.object({
  projects: z.array(scopedProjectSchema).catch([]),
  /** Folders and organisations whose projects could not all be found. */
  unsettled: z.array(z.string()).catch([]),
  /** Projects that were asked for and that an export does not hold. */
  absent: z.array(z.string()).catch([]),
  /** For an export that does not say when it was read: its latest `updateTime`, the last moment that it surely saw. */
  last_update_time: z.string().nullable().catch(null),
  cai_enable_offered: z.boolean().catch(false),
  cai_enable_accepted: z.boolean().catch(false),
});

export type ScopedProject = z.infer<typeof scopedProjectSchema>;

export function isBeingDeleted({ state }: Pick<ScopedProject, 'state'>): boolean {
  return state?.startsWith('DELETE_') ?? false;
}

export function isProjectNumber(project: string): boolean {
  return /^\d+$/.test(project);
}
