import type { MockResources } from '../../../cloud/gcp.ts';
import { ASSET_API, buildShopProject, getSortedNames } from './support.ts';

export const PROJECT_NAME = '//cloudresourcemanager.googleapis.com/projects/shop';
export const getExpectedNames = (project = buildShopProject()) =>
  [PROJECT_NAME.replace('shop', project.id), ...getSortedNames(project.assets!)].sort();
export const isAlwaysDeclared = () => true;
export const isNeverDeclared = () => false;

export const RESOURCES_BY_METHOD: Record<string, () => MockResources> = {
  asset_list: () => ({ projects: [buildShopProject()] }),
  asset_search: () => ({ projects: [buildShopProject()], access: 'viewer' }),
  per_service: () => ({ projects: [buildShopProject('shop', '111', { disabled: [ASSET_API] })] }),
};
