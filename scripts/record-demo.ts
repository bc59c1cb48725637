import { rmSync } from 'node:fs';
import { resolvePackagePath } from '../src/model/package.ts';
import { recordCompany } from '../test/demo/record.ts';

rmSync(resolvePackagePath('captures/run'), { recursive: true, force: true });
await recordCompany(resolvePackagePath('captures/run'));
