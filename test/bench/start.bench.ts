import { MACHINE_DESCRIPTION, measureCommand, measureMedians, measureProgram } from './measure.ts';

const [baseline, help] = await measureMedians(
  31,
  () => measureProgram(process.execPath, ['-e', '']),
  () => measureCommand(['--help']),
);
console.log(MACHINE_DESCRIPTION);
console.log(
  `node ${(baseline.seconds * 1000).toFixed(0)} ms, --help ${(help.seconds * 1000).toFixed(0)} ms: ${(help.seconds / baseline.seconds).toFixed(2)} times (target: 2)`,
);
