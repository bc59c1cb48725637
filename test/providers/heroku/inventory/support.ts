import { formatHerokuLines } from '../../../../src/providers/heroku/report/summary.ts';
import { createTerminalStyle } from '../../../../src/report/terminal/style.ts';
import type { auditHerokuAccount } from '../drift/audit.ts';

export type Audit = Awaited<ReturnType<typeof auditHerokuAccount>>;

export const APP = 'resource "heroku_app" "shop" {\n  name = "shop"\n  region = "us"\n}\n';
export const formatSummaryLines = ({ artifacts }: Audit) =>
  formatHerokuLines(artifacts, createTerminalStyle(false, 100)).map((line) => line.trim());
