import type { PhaseStatus } from '../../model/phase-status.ts';
import { formatAge } from '../../text/format.ts';
import { alignColumns, escapeControlCharacters } from './style.ts';

export function formatRunRows(runs: { name: string; status: PhaseStatus | null }[], now: Date): string[] {
  const rows = runs.map(({ name, status }) =>
    status
      ? [
          name,
          `${status.last_updated.slice(0, 16).replace('T', ' ')} (${formatAge(status.last_updated, now)})`,
          status.phases.discover ?? 'unknown',
          status.current_phase,
        ]
      : [name, 'unknown', 'no readable status', ''],
  );
  return alignColumns([
    ['Run', 'Updated, UTC', 'Discover', 'Phase'],
    ...rows.map((row) => row.map(escapeControlCharacters)),
  ]);
}
