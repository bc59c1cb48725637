import { beforeAll, describe, expect, it } from 'vitest';
import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { isPathRetained } from '../../../../src/allowlist/field-path.ts';
import { loadTerraformAllowlist } from '../../../../src/allowlist/terraform.ts';
import { HEROKU_RESOURCE_DEFINITIONS } from '../../../../src/providers/heroku/resources/registry.ts';
import { buildHerokuError, deriveHerokuId as id } from '../../../cloud/heroku.ts';
import { auditHerokuAccount, stubPathResponse } from './audit.ts';
import {
  buildAppStateEntry,
  buildChangedCompanyAccount,
  buildCompanyAccount,
  buildCompanyStateEntries,
} from './company.ts';

type Audit = Awaited<ReturnType<typeof auditHerokuAccount>>;

/** By address: the fields that `changedCompany()` changes, its key when live, and its import id. */
const EVERY_TYPE: [string, string[], string | null, string | null][] = [
  ['heroku_app.shop', ['buildpacks', 'config_vars', 'organization.locked'], 'app:shop', 'shop'],
  ['heroku_app.blog', ['stack'], 'app:blog', 'blog'],
  ['heroku_app.api', ['acm'], 'app:api', 'api'],
  ['heroku_formation.web', ['quantity', 'size'], 'formation:shop:web', 'shop:web'],
  ['heroku_app_config_association.mail', ['sensitive_vars'], null, null],
  ['heroku_app_feature.preboot', ['enabled'], 'feature:shop:preboot', 'shop:preboot'],
  ['heroku_addon.db', ['plan'], 'addon:shop:shop-db', id('addon', 'shop-db')],
  ['heroku_addon_attachment.db', ['namespace'], 'attachment:blog:SHOP_DB', id('attachment', 'blog', 'SHOP_DB')],
  ['heroku_domain.shop', ['sni_endpoint_id'], 'domain:shop:shop.example.com', 'shop:shop.example.com'],
  [
    'heroku_ssl.shop',
    ['certificate_chain'],
    'certificate:shop:tyrannosaurus-1',
    `shop:${id('certificate', 'shop', 'tyrannosaurus-1')}`,
  ],
  ['heroku_drain.logs', ['url'], 'drain:shop:logs.example.com:6514', `shop:${id('drain', 'shop', 0)}`],
  ['heroku_telemetry_drain.api', ['signals'], 'telemetry_drain:api:otel.example.com', null],
  ['heroku_telemetry_drain.space', ['exporter_type'], 'telemetry_drain:next:traces.example.com', null],
  [
    'heroku_app_webhook.releases',
    ['include', 'level'],
    'webhook:shop:hooks.example.com',
    `shop:${id('webhook', 'shop', 0)}`,
  ],
  ['heroku_collaborator.editor', ['email'], 'collaborator:blog:editor@example.com', 'blog:editor@example.com'],
  [
    'heroku_team_collaborator.agency',
    ['permissions'],
    'collaborator:shop:agency@example.com',
    'shop:agency@example.com',
  ],
  ['heroku_team_member.ops', ['role'], 'team_member:acme:ops@example.com', 'acme:ops@example.com'],
  ['heroku_account_feature.routing', ['enabled'], null, null],
  ['heroku_pipeline.storefront', ['name'], 'pipeline:storefront', id('pipeline', 'storefront')],
  ['heroku_pipeline_coupling.shop', ['stage'], 'pipeline_coupling:shop', id('coupling', 'shop')],
  ['heroku_pipeline_config_var.review', ['vars'], 'pipeline_config:storefront:review', null],
  ['heroku_review_app_config.storefront', ['deploy_target.id'], 'review_app_config:storefront', null],
  ['heroku_space.core', ['shield'], 'space:core', 'core'],
  ['heroku_space.next', ['cidr'], 'space:next', 'next'],
  ['heroku_space_inbound_ruleset.core', ['rule'], 'ruleset:core', null],
  ['heroku_space_peering_connection_accepter.aws', ['status'], 'peering:core:pcx-0123', 'core:pcx-0123'],
  ['heroku_space_vpn_connection.office', ['routable_cidrs'], 'vpn:core:office', `core:${id('vpn', 'core', 'office')}`],
  // Its member has become an admin there, so it has a case of its own below.
  ['heroku_space_app_access.ops', [], 'space_access:core:ops@example.com', 'core:ops@example.com'],
];

const PARENTS = /^heroku_(?:app|space|pipeline)\./;

describe('every type that the provider manages', () => {
  let inSync: Audit, changed: Audit, unmanaged: Audit, emptied: Audit, gone: Audit;

  beforeAll(async () => {
    const state = buildCompanyStateEntries();
    const { apps, spaces, pipelines } = buildCompanyAccount();
    const emptyAccount = {
      teams: [{ name: 'acme' }],
      apps: apps.map(({ name, team, generation }) => ({ name, team, generation })),
      spaces: spaces.map(({ name, team, generation }) => ({ name, team, generation })),
      pipelines: pipelines.map(({ name, team }) => ({ name, team })),
    };
    const faults = [
      stubPathResponse(/\/features$/, { body: [] }),
      stubPathResponse(/inbound-ruleset$/, buildHerokuError(404, 'not_found')),
    ];
    [inSync, changed, unmanaged, emptied, gone] = await Promise.all([
      auditHerokuAccount(buildCompanyAccount(), { state }),
      auditHerokuAccount(buildChangedCompanyAccount(), { state }),
      auditHerokuAccount(buildCompanyAccount(), { state: [buildAppStateEntry('other')] }),
      auditHerokuAccount(emptyAccount, { state, faults }),
      auditHerokuAccount({ teams: [{ name: 'acme' }] }, { state }),
    ]);
  });

  it('has a case here', () => {
    const covered = new Set(['heroku_cert', ...EVERY_TYPE.map(([address]) => address.split('.')[0])]);
    expect(covered).toEqual(new Set(HEROKU_RESOURCE_DEFINITIONS.flatMap(({ types }) => types)));
    expect(EVERY_TYPE.map(([address]) => address)).toEqual(buildCompanyStateEntries().map(([address]) => address));
  });

  it('raises no alarm and leaves no gap when all is in sync', () => {
    expect(inSync.judged('changed', 'unmanaged', 'missing', 'unverified')).toEqual([]);
    expect(inSync.gaps).toEqual([]);
    expect(changed.judged('unmanaged', 'missing', 'unverified')).toEqual([]);
  });

  describe.each(EVERY_TYPE)('%s', (address, fields, key, importId) => {
    const type = address.split('.')[0];

    it('is in sync, on fields that were compared and that the allowlist retains', () => {
      const { verdict, compared_fields: compared, evidence } = inSync.finding(address);
      expect(verdict).toBe('in_sync');
      expect(compared).toEqual(expect.arrayContaining(fields));
      expect(compared.length).toBeGreaterThan(0);
      expect(evidence?.file).toMatch(/^live-capture\/heroku\//);
      for (const field of compared)
        expect(isPathRetained(loadTerraformAllowlist().getFields(type), field), field).toBe(true);
    });

    if (fields.length > 0) {
      it('is changed in just the fields that differ', () => {
        const { verdict, differences } = changed.finding(address);
        expect([verdict, differences.map(({ field }) => field).sort()]).toEqual(['changed', fields]);
      });
    }

    if (key !== null) {
      it('is unmanaged when undeclared, with the id to import it by', () => {
        expect(unmanaged.finding(key!)).toMatchObject({ verdict: 'unmanaged', type, import_id: importId });
      });
    }

    it('is missing when it is gone', () => {
      expect(gone.finding(address).verdict).toBe('missing');
      // A config is there as long as its app or pipeline is, and then lacks the names.
      const expected = /config_(?:association|var)/.test(type) ? 'changed' : 'missing';
      if (!PARENTS.test(address)) expect(emptied.finding(address).verdict).toBe(expected);
    });
  });

  it("reports neither an undeclared config nor the user's own features as unmanaged", () => {
    expect(unmanaged.finding('config:shop')).toBeUndefined();
    expect(unmanaged.finding('account_feature:account:team-internal-routing')).toMatchObject({
      verdict: 'platform_owned',
      reason: 'personal_setting',
    });
  });

  it("reports a member's lost access to a space, and not an admin's fixed access", async () => {
    const account = buildCompanyAccount();
    account.spaces[0].access = { 'ops@example.com': [] };
    const { finding } = await auditHerokuAccount(account, { state: buildCompanyStateEntries() });
    expect(finding('heroku_space_app_access.ops').differences).toMatchObject([{ field: 'permissions', live: null }]);
    expect(changed.finding('heroku_space_app_access.ops').verdict).toBe('in_sync');
  });

  it('names only calls that are on the allowlist', () => {
    const { calls } = loadAllowlist('heroku');
    expect(HEROKU_RESOURCE_DEFINITIONS.map(({ call }) => call).filter((call) => !calls.has(call))).toEqual([]);
  });
});
