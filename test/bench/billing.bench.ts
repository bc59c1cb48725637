// npm run bench billing [megabytes]
// Reads one detailed billing export with csv-parse alone and with `stocktake spend`, each in a process of its own.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MEGABYTES = Number(process.argv[2] ?? 1024);
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const RESOURCE_COUNT = 20_000;
const SERVICES = ['Compute Engine', 'Cloud SQL', 'Cloud Storage', 'Cloud Run', 'BigQuery', 'Networking'];

const HEADER =
  'billing_account_id,service.id,service.description,sku.id,sku.description,usage_start_time,usage_end_time,project.id,project.name,project.labels,labels,location.location,location.country,location.region,resource.name,resource.global_name,export_time,cost,currency,currency_conversion_rate,usage.amount,usage.unit,credits,invoice.month,cost_type,cost_at_list';

/** Every row costs something and has a list price, and a third have a credit. Returns the net in millionths. */
function writeExport(path: string): { rows: number; net: number } {
  const file = openSync(path, 'w');
  let [byteCount, rowCount, net] = [writeSync(file, `${HEADER}\n`), 0, 0];
  const formatTimestamp = (hour: number) =>
    `${new Date(Date.UTC(2026, 0, 1, hour)).toISOString().slice(0, 19).replace('T', ' ')}+00:00`;
  const times = Array.from({ length: 750 }, (_, hour) => formatTimestamp(hour));
  while (byteCount < MEGABYTES * 2 ** 20) {
    const batch = Array.from({ length: 2000 }, () => {
      const [resource, hour] = [(rowCount * 7919) % RESOURCE_COUNT, (rowCount >> 4) % 744];
      const [project, sku] = [`project-${resource % 40}`, (resource + (rowCount % 3)) % 150];
      const cost = 1 + ((rowCount * 104_729) % 3_000_000);
      const credit = rowCount++ % 3 === 0 ? -(cost >> 2) : 0;
      net += cost + credit;
      const credits = `"[{'name': 'Sustained Usage Discount', 'amount': ${credit / 1e6}, 'full_name': None, 'type': 'SUSTAINED_USAGE_DISCOUNT'}]"`;
      return [
        `0123AB-4567CD-89EF01,6F81-5844-456A,${SERVICES[resource % 6]},2E27-4F75-${sku},Instance Core ${sku} running in Americas`,
        `${times[hour]},${times[hour + 1]},${project},${project},[],"[{'key': 'team', 'value': 'team-${resource % 9}'}]"`,
        `us-central1,US,us-central1,vm-${resource},//compute.googleapis.com/projects/1/zones/us-central1-a/instances/${resource}`,
        `${times[hour + 5]},${cost / 1e6},USD,1.0,3600.0,seconds,${credit ? credits : '[]'},202601,regular,${(cost + (cost >> 3)) / 1e6}\n`,
      ].join();
    });
    byteCount += writeSync(file, batch.join(''));
  }
  closeSync(file);
  return { rows: rowCount, net };
}

const ON_EXIT = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

function measureProcess(...args: string[]) {
  const startTime = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', ON_EXIT, ...args], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  const usage = JSON.parse(stderr.trim().split('\n').at(-1)!);
  return {
    wall: (performance.now() - startTime) / 1000,
    cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    memory: usage.maxRSS / 1024,
  };
}

const directory = mkdtempSync(join(tmpdir(), 'stocktake-bench-'));
try {
  const [path, run] = [join(directory, 'billing.csv'), join(directory, 'run')];
  const { rows: rowCount, net } = writeExport(path);
  // Default options and a listener that does nothing: the least that csv-parse can be asked to do.
  const baseline = measureProcess(
    '-e',
    `require('fs').createReadStream(process.argv[1]).pipe(require('csv-parse').parse()).on('data',()=>{})`,
    path,
  );
  const spendMeasurement = measureProcess('dist/cli/main.js', 'spend', directory, '--billing', path, '--run', run);
  const [total] = JSON.parse(readFileSync(join(run, 'spend-profile.json'), 'utf8')).totals;
  if (Math.abs(Number(total.net) - net / 1e6) > 0.005) throw new Error(`The net is ${total.net}, not ${net / 1e6}`);

  console.log(
    `A detailed export of ${MEGABYTES} MB: ${rowCount} rows, ${RESOURCE_COUNT} resources, net ${total.net} as written`,
  );
  for (const [name, { wall, cpu, memory }] of Object.entries({
    'csv-parse alone': baseline,
    'stocktake spend': spendMeasurement,
  })) {
    console.log(`  ${name}: ${wall.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${memory.toFixed(0)} MB at the peak`);
  }
  const ratios = `${(spendMeasurement.wall / baseline.wall).toFixed(2)} times the time, ${(spendMeasurement.cpu / baseline.cpu).toFixed(2)} times the CPU`;
  console.log(`  ${ratios} (the aim: 1.3 times, in under 300 MB)`);
} finally {
  rmSync(directory, { recursive: true, force: true });
}
