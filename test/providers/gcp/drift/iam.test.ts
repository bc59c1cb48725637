import { describe, expect, it } from 'vitest';
import { UNKNOWN, Unknown } from '../../../../src/model/partial.ts';
import {
  buildDeclaredResource,
  buildGcpAsset,
  buildGcpPolicy,
  buildProjectPolicy,
  computeScenarioFindings,
  computeScenarioVerdicts,
  declareInCode,
  declareInState,
  PROJECT_NUMBER,
} from './scenario.ts';

const ROLE = 'roles/run.invoker';
const [A, B] = ['group:web@example.com', 'group:data@example.com'];
const both = [buildProjectPolicy({ [ROLE]: [A, B] })];
const declareMember = (principal, overrides = {}) =>
  declareInState('google_project_iam_member.m', { role: ROLE, member: principal, ...overrides });
const declareBinding = (members, overrides = {}) =>
  declareInState('google_project_iam_binding.b', { role: ROLE, members }, overrides);
const UNMANAGED = 'unmanaged not_in_terraform';
const IN_SYNC = 'in_sync fields_agree';

describe('members, bindings and policies', () => {
  it('a member leaves the rest of its role unmanaged', () => {
    const findings = computeScenarioFindings({ policies: both, terraform: [declareMember(A, { etag: 'BwX=' })] });
    expect(findings).toMatchObject([
      { name: `${ROLE} ${B}`, verdict: 'unmanaged', type: 'google_project_iam_member', import_id: `shop ${ROLE} ${B}` },
      { name: `${ROLE} ${A}`, verdict: 'in_sync', compared_fields: ['member', 'role'] },
    ]);
  });

  it('a binding has drifted when its role has another member', () => {
    expect(computeScenarioFindings({ policies: both, terraform: [declareBinding([A])] })).toMatchObject([
      {
        name: `${ROLE} ${B}`,
        verdict: 'changed',
        address: 'google_project_iam_binding.b',
        differences: [{ field: 'members', state: [A], live: [B, A] }],
        notes: [`The next apply would remove ${B} from ${ROLE}.`],
      },
      { name: `${ROLE} ${A}`, verdict: 'in_sync' },
    ]);
  });

  it('a binding still reports an undeclared member that a refresh has copied into its state', () => {
    const terraform = [declareBinding([A, B], { code: { role: ROLE, members: [A] } })];
    expect(computeScenarioVerdicts({ policies: both, terraform })).toEqual({
      [`${ROLE} ${A}`]: IN_SYNC,
      [`${ROLE} ${B}`]: 'changed fields_differ',
    });
  });

  it('a binding says nothing of other roles, and a policy covers them all', () => {
    const policies = [buildProjectPolicy({ [ROLE]: [A], 'roles/browser': [B] })];
    expect(computeScenarioVerdicts({ policies, terraform: [declareBinding([A])] })[`roles/browser ${B}`]).toBe(
      UNMANAGED,
    );
    const policyResource = declareInState('google_project_iam_policy.p', {
      policy_data: JSON.stringify({ bindings: [{ role: ROLE, members: [A] }] }),
    });
    expect(computeScenarioVerdicts({ policies, terraform: [policyResource] })).toEqual({
      [`${ROLE} ${A}`]: IN_SYNC,
      [`roles/browser ${B}`]: 'changed fields_differ',
    });
  });

  it('an empty binding reports whoever holds its role', () => {
    expect(Object.values(computeScenarioVerdicts({ policies: both, terraform: [declareBinding([])] }))).toEqual(
      Array(2).fill('changed fields_differ'),
    );
    expect(computeScenarioVerdicts({ terraform: [declareBinding([])] })).toEqual({
      [ROLE]: 'unverified grants_nothing',
    });
  });

  it('tells a member that was removed from one that was never applied', () => {
    const terraform = [declareBinding([A], { code: { role: ROLE, members: [A, B] } })];
    expect(computeScenarioVerdicts({ terraform })).toEqual({
      [`${ROLE} ${A}`]: 'missing deleted_outside_terraform',
      [`${ROLE} ${B}`]: 'missing not_applied',
    });
  });

  it('honours ignore_changes on the members', () => {
    const ignoreChanges = [{ path: ['members'], at: { file: 'main.tf', line: 4 } }];
    const verdicts = computeScenarioVerdicts({
      policies: both,
      terraform: [declareBinding([A, 'group:gone@example.com'], { ignoreChanges })],
    });
    expect(verdicts).toEqual({ [`${ROLE} ${A}`]: IN_SYNC, [`${ROLE} ${B}`]: 'in_sync ignore_changes' });
  });

  it('lets two blocks declare one grant, whatever the case of the email', () => {
    const terraform = [declareMember('group:Web@Example.com'), declareBinding([A, B])];
    expect(computeScenarioFindings({ policies: both, terraform }).map(({ verdict }) => verdict)).toEqual(
      Array(3).fill('in_sync'),
    );
  });

  it('never calls a grant missing when the policy was not read', () => {
    expect(computeScenarioVerdicts({ denied: ['iam'], terraform: [declareMember(A)] })).toEqual({
      [`${ROLE} ${A}`]: 'unverified denied',
    });
  });
});

describe('conditions', () => {
  const condition = { title: 'Until June', expression: 'request.time < timestamp("2027-06-01T00:00:00Z")' };
  const terraform = [declareMember(A, { condition: [{ ...condition, expression: `${condition.expression}\n` }] })];

  it('reports an unconditional grant beside the declared conditional one', () => {
    const policies = [buildProjectPolicy({ [ROLE]: [A] }, { role: ROLE, members: [A], condition })];
    expect(computeScenarioFindings({ policies, terraform })).toMatchObject([
      { verdict: 'unmanaged', import_id: `shop ${ROLE} ${A}` },
      { verdict: 'in_sync' },
    ]);
  });

  it("puts the condition's title in the import id", () => {
    const [finding] = computeScenarioFindings({
      policies: [buildProjectPolicy({}, { role: ROLE, members: [A], condition })],
    });
    expect(finding.import_id).toBe(`shop ${ROLE} ${A} Until June`);
  });

  it('concludes nothing from a policy whose conditions are hidden', () => {
    const policies = [buildProjectPolicy({ [`${ROLE}_withcond_1a2b3c`]: [A] })];
    expect(Object.values(computeScenarioVerdicts({ policies, terraform }))).toEqual(
      Array(2).fill('unverified conditions_not_captured'),
    );
  });
});

describe('ranking', () => {
  it('puts public access, primitive roles and administrators first', () => {
    const policies = [
      buildProjectPolicy({
        'roles/spanner.admin': [A],
        'roles/editor': [A],
        [ROLE]: [A, 'allUsers', 'deleted:user:old@example.com?uid=1'],
      }),
    ];
    const findings = computeScenarioFindings({ policies, assets: [buildGcpAsset('pubsub/Topic', 'topics/t')] });
    expect(Object.fromEntries(findings.map(({ name, severity }) => [name, severity]))).toEqual({
      [`roles/spanner.admin ${A}`]: 'high',
      [`roles/editor ${A}`]: 'high',
      [`${ROLE} allUsers`]: 'high',
      [`${ROLE} ${A}`]: 'medium',
      t: 'medium',
      [`${ROLE} deleted:user:old@example.com?uid=1`]: 'low',
    });
  });
});

describe('grants that Google made', () => {
  const formatAccountMember = (email) => `serviceAccount:${email}`;
  const agent = formatAccountMember(`service-${PROJECT_NUMBER}@gcp-sa-pubsub.iam.gserviceaccount.com`);
  const compute = formatAccountMember(`${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`);

  it.each([
    ['roles/pubsub.serviceAgent', agent, 'platform_owned service_agent'],
    [
      'roles/editor',
      formatAccountMember(`${PROJECT_NUMBER}@cloudservices.gserviceaccount.com`),
      'platform_owned service_agent',
    ],
    [
      'roles/cloudbuild.builds.builder',
      formatAccountMember(`${PROJECT_NUMBER}@cloudbuild.gserviceaccount.com`),
      'platform_owned service_agent',
    ],
    ['roles/editor', compute, 'platform_owned default_account_grant'],
    ['roles/editor', formatAccountMember('shop@appspot.gserviceaccount.com'), 'platform_owned default_account_grant'],
    ['roles/pubsub.serviceAgent', formatAccountMember('ci@other-project.iam.gserviceaccount.com'), UNMANAGED],
    ['roles/pubsub.publisher', formatAccountMember('service-999@gcp-sa-pubsub.iam.gserviceaccount.com'), UNMANAGED],
    [
      'roles/viewer',
      formatAccountMember(`service-${PROJECT_NUMBER}@my-gcp-sa-pubsub.iam.gserviceaccount.com`),
      UNMANAGED,
    ],
    ['roles/owner', agent, UNMANAGED],
    ['roles/run.admin', formatAccountMember(`${PROJECT_NUMBER}@cloudbuild.gserviceaccount.com`), UNMANAGED],
    ['roles/storage.admin', compute, UNMANAGED],
    ['roles/editor', formatAccountMember('other@appspot.gserviceaccount.com'), UNMANAGED],
  ])('%s for %s is %s', (role, principal, verdict) => {
    expect(
      computeScenarioVerdicts({ policies: [buildProjectPolicy({ [role]: [principal], [ROLE]: [A] })] })[
        `${role} ${principal}`
      ],
    ).toBe(verdict);
  });

  it.each([
    ['roles/storage.legacyBucketOwner', 'projectEditor:shop', 'platform_owned default_access'],
    ['roles/storage.legacyObjectReader', 'projectViewer:shop', 'platform_owned default_access'],
    ['roles/storage.legacyBucketOwner', 'projectViewer:shop', UNMANAGED],
    ['roles/storage.legacyBucketOwner', 'projectEditor:other', UNMANAGED],
    ['roles/storage.legacyObjectReader', 'allUsers', UNMANAGED],
  ])('on a bucket, %s for %s is %s', (role, principal, verdict) => {
    expect(
      computeScenarioVerdicts({
        policies: [buildGcpPolicy('storage/Bucket', 'files', [{ role, members: [principal] }])],
      }),
    ).toEqual({
      [`${role} ${principal}`]: verdict,
    });
  });

  it("reports a project's only owner like any other person's grant", () => {
    const owner = 'user:founder@example.com';
    const getVerdict = (roles, terraform = []) =>
      computeScenarioVerdicts({ policies: [buildProjectPolicy({ 'roles/owner': [owner], ...roles })], terraform })[
        `roles/owner ${owner}`
      ];
    expect(getVerdict({ 'roles/editor': [compute] })).toBe(UNMANAGED);
    expect(getVerdict({ [ROLE]: [A] })).toBe(UNMANAGED);
    expect(getVerdict({}, [declareMember(A)])).toBe(UNMANAGED);
    const externalAccount = 'serviceAccount:ci@other-project.iam.gserviceaccount.com';
    const policies = [buildProjectPolicy({ 'roles/owner': [externalAccount] })];
    expect(computeScenarioVerdicts({ policies, terraform: [] })[`roles/owner ${externalAccount}`]).toBe(UNMANAGED);
  });
});

describe('grants on resources', () => {
  const buildBucketPolicy = (name) =>
    buildGcpPolicy('storage/Bucket', name, [{ role: 'roles/storage.objectViewer', members: ['allUsers'] }]);

  it('keeps the same grant on two buckets apart, and says which it is on', () => {
    const terraform = [
      buildDeclaredResource('google_storage_bucket_iam_member.m', {
        state: { bucket: 'b/site', role: 'roles/storage.objectViewer', member: 'allUsers' },
      }),
    ];
    expect(
      computeScenarioFindings({ policies: [buildBucketPolicy('site'), buildBucketPolicy('backups')], terraform }),
    ).toMatchObject([
      {
        verdict: 'unmanaged',
        severity: 'high',
        notes: [expect.stringContaining('backups')],
        import_id: 'b/backups roles/storage.objectViewer allUsers',
      },
      { verdict: 'in_sync', scope: 'shop' },
    ]);
  });

  it('does not call a grant missing on a bucket whose project is not known', () => {
    const terraform = [
      declareInCode('google_storage_bucket_iam_member.m', { bucket: 'far-away', role: ROLE, member: A }),
    ];
    expect(computeScenarioVerdicts({ terraform })).toEqual({ [`${ROLE} ${A}`]: 'unverified unknown_scope' });
  });

  it('makes only its own bucket unverified for an unknown policy', () => {
    const terraform = [declareInCode('google_storage_bucket_iam_policy.p', { bucket: 'site', policy_data: UNKNOWN })];
    const findings = computeScenarioFindings({
      policies: [buildBucketPolicy('site'), buildBucketPolicy('backups')],
      terraform,
    }).filter(({ address }) => address === null);
    expect(findings.map(({ id, verdict }) => [id.split('/')[1], verdict])).toEqual([
      ['backups', 'unmanaged'],
      ['site', 'unverified'],
    ]);
  });

  it('finds a service account however the block names it', () => {
    const email = 'api@shop.iam.gserviceaccount.com';
    const scenario = {
      assets: [buildGcpAsset('iam/ServiceAccount', `serviceAccounts/${email}`, { email, uniqueId: '1098' })],
      policies: [buildGcpPolicy('iam/ServiceAccount', `serviceAccounts/${email}`, [{ role: ROLE, members: [A] }])],
    };
    for (const id of [
      `projects/shop/serviceAccounts/${email}`,
      `projects/-/serviceAccounts/${email}`,
      'projects/shop/serviceAccounts/1098',
    ]) {
      const terraform = [
        declareInCode('google_service_account_iam_member.m', { service_account_id: id, role: ROLE, member: A }),
      ];
      expect(computeScenarioVerdicts({ ...scenario, terraform })[`${ROLE} ${A}`]).toBe(IN_SYNC);
    }
  });

  it("derives a declared account's email, and leaves unverified only what an unknown member could be", () => {
    const api = 'serviceAccount:api@shop.iam.gserviceaccount.com';
    const code = { project: 'shop', role: ROLE, member: new Unknown(['serviceAccount:', '']) };
    const references = [{ field: 'member', address: 'google_service_account.api', attribute: 'email' }];
    const policies = [buildProjectPolicy({ [ROLE]: [api, A] })];
    const terraform = [
      declareInCode('google_service_account.api', { account_id: 'api' }),
      declareInCode('google_project_iam_member.m', code, { references }),
    ];
    expect(computeScenarioVerdicts({ policies, terraform })[`${ROLE} ${api}`]).toBe(IN_SYNC);
    expect(
      computeScenarioVerdicts({ policies, terraform: [declareInCode('google_project_iam_member.m', code)] }),
    ).toMatchObject({
      [`${ROLE} ${api}`]: 'unverified unknown_name',
      [`${ROLE} ${A}`]: UNMANAGED,
    });
  });

  describe('a dataset', () => {
    const [OWNER, VIEWER] = ['roles/bigquery.dataOwner', 'roles/bigquery.dataViewer'];
    const creator = 'serviceAccount:ci@shop.iam.gserviceaccount.com';
    const policies = [
      buildGcpPolicy('bigquery/Dataset', 'datasets/sales', [
        { role: OWNER, members: [creator, 'projectOwner:shop'] },
        { role: VIEWER, members: [A, B] },
      ]),
    ];
    const access = [
      { role: 'OWNER', user_by_email: 'ci@shop.iam.gserviceaccount.com' },
      { role: 'READER', group_by_email: 'data@example.com' },
    ];

    it('does not report its creator and separately declared access, and not what a refresh merely saw', () => {
      const terraform = [
        declareInState(
          'google_bigquery_dataset.sales',
          { dataset_id: 'sales', access },
          { code: { dataset_id: 'sales' } },
        ),
        declareInState('google_bigquery_dataset_access.web', {
          dataset_id: 'sales',
          role: 'READER',
          group_by_email: 'web@example.com',
        }),
      ];
      expect(computeScenarioVerdicts({ policies, terraform })).toMatchObject({
        [`${OWNER} ${creator}`]: 'platform_owned dataset_creator',
        [`${OWNER} projectOwners`]: 'platform_owned default_access',
        [`${VIEWER} ${A}`]: 'in_sync dataset_access',
        [`${VIEWER} ${B}`]: UNMANAGED,
      });
    });

    it('counts the access blocks in its source as declared', () => {
      const terraform = [declareInCode('google_bigquery_dataset.sales', { dataset_id: 'sales', access })];
      expect(computeScenarioVerdicts({ policies, terraform })).toMatchObject({
        [`${VIEWER} ${B}`]: 'in_sync dataset_access',
        [`${VIEWER} ${A}`]: UNMANAGED,
      });
    });
  });
});
