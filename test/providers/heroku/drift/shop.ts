import { type AppSpec, deriveHerokuId as id } from '../../../cloud/heroku.ts';
import type { HerokuStateEntry } from './audit.ts';

export const ALARMS = ['changed', 'unmanaged', 'missing', 'unverified'];
export const onShop = { app_id: id('app', 'shop') };
export const buildShopAccount = (overrides: Partial<AppSpec> = {}) => ({ apps: [{ name: 'shop', ...overrides }] });
export const buildWebFormationEntry = (attributes = {}): HerokuStateEntry => [
  'heroku_formation.web',
  { id: id('formation', 'shop', 'web'), ...onShop, type: 'web', quantity: 1, size: 'standard-1x', ...attributes },
];
export const APP = 'resource "heroku_app" "shop" {\n  name = "shop"\n  region = "us"\n}\n';
export const formatAppChildBlock = (type: string, label: string, body: string) =>
  `resource "heroku_${type}" "${label}" {\n  app_id = heroku_app.shop.id\n${body}\n}\n`;
