import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Message } from '../../model/message.ts';
import type { Trigger, WorkloadClass } from '../../model/signal-values.ts';
import { toKebabCase } from '../names.ts';
import { getFileStem, getParentDirectory, getPathBaseName } from '../paths.ts';
import type { LexicalScope } from '../syntax/outline.ts';

/** A way in which code is started: a server, a function, a queue's consumer, a schedule, a worker. */
export interface EntryPoint extends SourceLocation {
  name: string;
  /** The start of the unit's `evidence`, such as `FastAPI server`. Null for agents that no known entry point runs. */
  description: Message | null;
  class: WorkloadClass;
  trigger: Trigger;
  /** The files that it loads first. */
  rootFiles: string[];
  /** The functions that it runs. Null when it may run anything that it loads. */
  handlers: LexicalScope[] | null;
  /** The queues, topics and tasks by which other units reach it. */
  subscriptions?: string[];
  ports?: number[];
  usesA2a?: boolean;
  isTaskWorker?: boolean;
  /** For a Temporal worker pool and its Activities. */
  queues?: string[];
  queuesUnresolved?: boolean;
  taskQueue?: string | undefined;
}

const GENERIC_NAME = /^(main|app|index|server|init|src|lib|cmd|mod|wsgi|asgi|route|application|run|handler|)$/;

/**
 * Derives a unit name from `path`: the file stem or the nearest directory name that is not generic, else `fallback`.
 */
export function inferNameFromPath(path: string, fallback: string): string {
  const directories = getParentDirectory(path).split('/').reverse();
  return [getFileStem(path), ...directories].map(toKebabCase).find((name) => !GENERIC_NAME.test(name)) ?? fallback;
}

export function getPackageUnitName(directory: string, fallback: string): string {
  return toKebabCase(getPathBaseName(directory)) || fallback;
}
