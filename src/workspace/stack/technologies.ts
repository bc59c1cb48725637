import { DATA_TECHNOLOGIES } from './data-technologies.ts';
import { PLATFORM_TECHNOLOGIES } from './platform-technologies.ts';

/**
 * A technology's name and its signs, separated by spaces. Within a category the earlier entry wins.
 *
 * A sign is `kind:name`. The kind is an ecosystem, or `file` (a file's name), `image` (a container image), `test` (what
 * tests import), `engine` (a word in an ORM's configuration or the scheme of a database URL) or `step` (words in a
 * deployment step, joined by `+`).
 * A name that ends in `*` is a prefix. A package marked `~` is evidence, but its version is not the technology's.
 */
type TechnologyTable = Record<string, string>;

export interface TechnologyGroup {
  category: string;
  /** Among groups of one category, what sets this one apart. */
  tier?: 'full' | 'server' | 'view' | 'native' | 'secondary';
  technologies: TechnologyTable;
}

const APPLICATION_TECHNOLOGIES: TechnologyGroup[] = [
  {
    category: 'framework',
    tier: 'full',
    technologies: {
      'Ruby on Rails': 'gem:rails gem:railties',
      Django: 'pypi:django',
      Laravel: 'composer:laravel/framework',
      Drupal: 'composer:drupal/core composer:drupal/core-recommended',
      Symfony: 'composer:symfony/framework-bundle',
      CakePHP: 'composer:cakephp/cakephp',
      CodeIgniter: 'composer:codeigniter4/framework',
      Yii: 'composer:yiisoft/yii2',
      WordPress: 'composer:roots/wordpress composer:johnpbloch/wordpress',
      Hanami: 'gem:hanami',
      'Next.js': 'npm:next',
      Nuxt: 'npm:nuxt',
      SvelteKit: 'npm:@sveltejs/kit',
      Remix: 'npm:@remix-run/react npm:@remix-run/node',
      RedwoodJS: 'npm:@redwoodjs/core',
      'TanStack Start': 'npm:@tanstack/react-start',
      Astro: 'npm:astro',
      Gatsby: 'npm:gatsby',
      AdonisJS: 'npm:@adonisjs/core',
      Strapi: 'npm:@strapi/strapi',
      'Play Framework': 'maven:~com.typesafe.play:* maven:~org.playframework:*',
      Streamlit: 'pypi:streamlit',
      Gradio: 'pypi:gradio',
      Chainlit: 'pypi:chainlit',
      Dash: 'pypi:dash',
      Leptos: 'cargo:leptos',
    },
  },
  {
    category: 'framework',
    tier: 'server',
    technologies: {
      NestJS: 'npm:@nestjs/core',
      'Spring Boot': 'maven:org.springframework.boot:*',
      Quarkus: 'maven:io.quarkus:*',
      Micronaut: 'maven:~io.micronaut:*',
      Dropwizard: 'maven:io.dropwizard:*',
      Ktor: 'maven:io.ktor:ktor-server*',
      'Vert.x': 'maven:io.vertx:vertx-web',
      Javalin: 'maven:io.javalin:javalin',
      'Spring MVC': 'maven:org.springframework:spring-webmvc',
      FastAPI: 'pypi:fastapi',
      Litestar: 'pypi:litestar',
      Quart: 'pypi:quart',
      Flask: 'pypi:flask',
      Sanic: 'pypi:sanic',
      Falcon: 'pypi:falcon',
      Pyramid: 'pypi:pyramid',
      Bottle: 'pypi:bottle',
      'Express.js': 'npm:express',
      Fastify: 'npm:fastify',
      Koa: 'npm:koa',
      Hono: 'npm:hono',
      hapi: 'npm:@hapi/hapi',
      Elysia: 'npm:elysia',
      Gin: 'go:~github.com/gin-gonic/gin',
      Echo: 'go:github.com/labstack/echo',
      Fiber: 'go:github.com/gofiber/fiber',
      Beego: 'go:github.com/beego/beego',
      chi: 'go:github.com/go-chi/chi',
      'Gorilla Mux': 'go:~github.com/gorilla/mux',
      Sinatra: 'gem:sinatra',
      Grape: 'gem:grape',
      Roda: 'gem:roda',
      Axum: 'cargo:axum',
      'Actix Web': 'cargo:actix-web',
      Rocket: 'cargo:rocket',
      warp: 'cargo:warp',
      Poem: 'cargo:poem',
      Slim: 'composer:slim/slim',
      Lumen: 'composer:laravel/lumen-framework',
    },
  },
  {
    category: 'framework',
    tier: 'native',
    technologies: {
      Expo: 'npm:expo',
      'React Native': 'npm:react-native',
      Electron: 'npm:electron',
      Tauri: 'cargo:tauri npm:~@tauri-apps/api',
    },
  },
  {
    category: 'framework',
    tier: 'view',
    technologies: {
      Angular: 'npm:@angular/core',
      'Ember.js': 'npm:ember-source',
      Qwik: 'npm:@builder.io/qwik',
      'Vue.js': 'npm:vue',
      Svelte: 'npm:svelte',
      SolidJS: 'npm:solid-js',
      React: 'npm:react',
      Preact: 'npm:preact',
      Lit: 'npm:lit',
      Yew: 'cargo:yew',
    },
  },
  {
    category: 'auth',
    technologies: {
      'NextAuth.js': 'npm:~next-auth npm:~@auth/*',
      Clerk: 'npm:~@clerk/* npm:~clerk pypi:~clerk-backend-api go:~github.com/clerk/* gem:~clerk-sdk-ruby',
      Auth0:
        'npm:~@auth0/* npm:~auth0 npm:~auth0-js npm:~express-openid-connect pypi:~auth0-* go:~github.com/auth0/* gem:~omniauth-auth0 composer:~auth0/* maven:~com.auth0:auth0',
      Okta: 'npm:~@okta/* pypi:~okta* maven:~com.okta* go:~github.com/okta/*',
      Keycloak: 'npm:~keycloak-* pypi:~python-keycloak maven:~org.keycloak:* go:~github.com/nerzal/gocloak',
      WorkOS: 'npm:~@workos-inc/* pypi:~workos gem:~workos',
      'Better Auth': 'npm:~better-auth',
      Lucia: 'npm:~lucia',
      SuperTokens: 'npm:~supertokens-* pypi:~supertokens-python',
      'Amazon Cognito':
        'npm:~amazon-cognito-identity-js npm:~@aws-sdk/client-cognito-identity-provider pypi:~pycognito',
      'Microsoft Entra ID': 'npm:~@azure/msal-browser npm:~@azure/msal-react',
      'Passport.js': 'npm:~passport npm:~@nestjs/passport',
      'Firebase Auth':
        'npm:~firebase-admin npm:~@firebase/auth pypi:~firebase-admin go:~firebase.google.com/go maven:~com.google.firebase:firebase-admin composer:~kreait/firebase-php',
      'Supabase Auth': 'npm:~@supabase/* npm:~supabase pypi:~supabase',
      Devise: 'gem:~devise',
      OmniAuth: 'gem:~omniauth',
      Rodauth: 'gem:~rodauth*',
      'django-allauth': 'pypi:~django-allauth',
      'Flask-Login': 'pypi:~flask-login',
      'FastAPI Users': 'pypi:~fastapi-users',
      Authlib: 'pypi:~authlib',
      'Spring Security':
        'maven:~org.springframework.boot:spring-boot-starter-security maven:~org.springframework.security:*',
      'Laravel Sanctum': 'composer:~laravel/sanctum',
      'Laravel Passport': 'composer:~laravel/passport',
      'Symfony Security': 'composer:~symfony/security-bundle',
      Goth: 'go:~github.com/markbates/goth',
      JWT: 'npm:~jsonwebtoken npm:~jose npm:~express-jwt pypi:~pyjwt pypi:~python-jose pypi:~flask-jwt-extended pypi:~djangorestframework-simplejwt go:~github.com/golang-jwt/jwt go:~github.com/dgrijalva/jwt-go gem:~jwt cargo:~jsonwebtoken cargo:~jwt maven:~io.jsonwebtoken:* maven:~com.auth0:java-jwt composer:~firebase/php-jwt',
    },
  },
  {
    category: 'styling',
    technologies: {
      'Tailwind CSS': 'npm:tailwindcss gem:~tailwindcss-rails pypi:~django-tailwind',
      'Material UI': 'npm:@mui/material npm:@material-ui/core',
      'Chakra UI': 'npm:@chakra-ui/react',
      Mantine: 'npm:@mantine/core',
      'Ant Design': 'npm:antd',
      Vuetify: 'npm:vuetify',
      'Angular Material': 'npm:@angular/material',
      Bootstrap:
        'npm:bootstrap npm:~react-bootstrap gem:bootstrap gem:~bootstrap-sass maven:org.webjars.npm:bootstrap maven:org.webjars:bootstrap composer:twbs/bootstrap',
      Bulma: 'npm:bulma',
      UnoCSS: 'npm:~unocss',
      'styled-components': 'npm:styled-components',
      Emotion: 'npm:@emotion/react npm:@emotion/styled',
      'vanilla-extract': 'npm:~@vanilla-extract/css',
      Sass: 'npm:~sass npm:~node-sass gem:~sass-rails gem:~sassc-rails gem:~dartsass-rails',
      Less: 'npm:~less',
    },
  },
  {
    category: 'testing',
    technologies: {
      Vitest: 'npm:vitest',
      Jest: 'npm:jest npm:~ts-jest',
      Mocha: 'npm:mocha',
      AVA: 'npm:ava',
      Jasmine: 'npm:jasmine npm:jasmine-core',
      'node:test': 'step:node+--test step:tsx+--test',
      pytest: 'pypi:pytest pypi:~pytest-* file:pytest.ini file:conftest.py test:pytest',
      unittest: 'test:unittest',
      RSpec: 'gem:rspec gem:~rspec-rails',
      Minitest: 'gem:minitest file:test_helper.rb',
      JUnit:
        'maven:org.junit.jupiter:* maven:junit:junit maven:~org.springframework.boot:spring-boot-starter-test maven:~org.springframework.boot:spring-boot-starter-webmvc-test',
      TestNG: 'maven:org.testng:testng',
      Kotest: 'maven:io.kotest:*',
      ScalaTest: 'maven:org.scalatest:*',
      Spock: 'maven:org.spockframework:*',
      Ginkgo: 'go:github.com/onsi/ginkgo',
      Testify: 'go:~github.com/stretchr/testify',
      'go test': 'file:*_test.go',
      rstest: 'cargo:rstest',
      Pest: 'composer:pestphp/pest',
      PHPUnit: 'composer:phpunit/phpunit',
      Codeception: 'composer:codeception/codeception',
      Playwright: 'npm:~@playwright/test',
      Cypress: 'npm:cypress',
      Capybara: 'gem:capybara',
      Cucumber: 'npm:@cucumber/cucumber gem:cucumber maven:io.cucumber:*',
      Hypothesis: 'pypi:hypothesis',
    },
  },
];

export const TECHNOLOGIES: TechnologyGroup[] = [
  ...APPLICATION_TECHNOLOGIES,
  ...DATA_TECHNOLOGIES,
  ...PLATFORM_TECHNOLOGIES,
];
